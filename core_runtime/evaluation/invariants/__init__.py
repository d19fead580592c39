"""The built-in invariants, by what they are about."""
