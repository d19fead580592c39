"""All that a team needs to write its own gates, invariants and scorers. See docs/extending.md."""

from core_runtime.evaluation.case import Case
from core_runtime.plugins.decorators import gate, invariant, scorer
from core_runtime.plugins.pack_view import PackView
from core_runtime.targets.target import Answer

__all__ = ["Answer", "Case", "PackView", "gate", "invariant", "scorer"]
