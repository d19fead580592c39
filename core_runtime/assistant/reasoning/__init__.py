"""Determination, deduction and licensed estimates."""
