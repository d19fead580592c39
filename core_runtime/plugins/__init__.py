"""A team's own gates, invariants and scorers: declaring them, finding their source, and loading it."""
