"""Reads English sentences and symbolic formulas as first-order logic, keeping every reading."""
