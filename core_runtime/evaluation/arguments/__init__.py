"""Generated arguments, with wording and gold that share no code with the reader or the solver."""

from core_runtime.evaluation.arguments.cases import deduction_cases, symbolic_cases

__all__ = ["deduction_cases", "symbolic_cases"]
