"""Generates arguments to evaluate on. Their wording and expected verdicts share no code with the assistant."""

from core_runtime.evaluation.arguments.cases import deduction_cases, symbolic_cases

__all__ = ["deduction_cases", "symbolic_cases"]
