"""Cases, lanes and invariants."""
