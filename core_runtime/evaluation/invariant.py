"""What an invariant is, and how its observations are counted."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from core_runtime.evaluation.case import Case
from core_runtime.evaluation.eval_context import EVERYTHING, EvalContext, Need
from core_runtime.evaluation.grid import Cells
from core_runtime.evaluation.outcomes import InvariantResult
from core_runtime.plugins.loader import crash_reason
from core_runtime.targets.target import Answer

# A crash has a subject of its own, so that holding somewhere else cannot clear it.
_CRASH = "(a crash)"


class Observation(NamedTuple):
    """One check. `fault` is empty if it held. `subject` is the pack that it is about, where that matters."""

    fault: str = ""
    subject: str = ""


HELD = Observation()


@dataclass(slots=True)
class InvariantTally:
    """An invariant's observations, in constant memory: how many, and the first fault for each subject."""

    somewhere: bool
    checked: int = 0
    faults: dict[str, str] = field(default_factory=dict)

    @property
    def is_broken(self) -> bool:
        """Whether no other observation could make the invariant hold."""
        return _CRASH in self.faults or bool(self.faults and not self.somewhere)

    def see(self, observe: Callable[..., Iterable[Observation]] | None, *seen: object) -> None:
        try:
            for fault, subject in observe(*seen) if observe else ():
                self.checked += 1
                if fault or self.somewhere:
                    self._note(subject, fault)
        except Exception as error:  # noqa: BLE001 - a crash fails this invariant, and the lane's other results are kept
            self.checked += 1
            self._note(_CRASH, crash_reason(error))

    def add(self, other: "InvariantTally") -> None:
        self.checked += other.checked
        for subject, fault in other.faults.items():
            self._note(subject, fault)

    def _note(self, subject: str, fault: str) -> None:
        self.faults[subject] = fault and self.faults.get(subject, fault)


@dataclass(frozen=True, slots=True)
class Invariant:
    """A property of a lane, observed on every answer, on each probe's cells, or once on the whole candidate.

    Only `on_answer` suits any target: the other two look inside CORE's runtime. It must hold at every observation, or
    with `somewhere`, at least once for each subject. `on_context` is given only what it `needs`. If it mostly `waits`
    for another process, it may be started early.
    """

    name: str
    description: str
    on_cells: Callable[[Cells], Iterable[Observation]] | None = None
    on_context: Callable[[EvalContext], Iterable[Observation]] | None = None
    somewhere: bool = False
    applies: Callable[[EvalContext], bool] = lambda _: True
    needs: tuple[Need, ...] = EVERYTHING
    waits: bool = False
    on_answer: Callable[[Case, Answer], Iterable[Observation]] | None = None
    is_plugin: bool = False

    def result(self, lane: str, context: EvalContext, seen: InvariantTally | None, cases: int = 1) -> InvariantResult:
        """The verdict on what was `seen`, in a lane of so many cases."""
        if not self.applies(context) or (self.on_answer and not cases):
            return InvariantResult(self.name, lane, "not_applicable", 0, None)
        if not (seen and seen.checked):
            return InvariantResult(self.name, lane, "failed", 0, "nothing was checked")
        fault = "; ".join(filter(None, seen.faults.values()))
        return InvariantResult(self.name, lane, "failed" if fault else "passed", seen.checked, fault or None)


def _described(observe: Callable[..., object], **fields: Any) -> Invariant:
    """An invariant that is named by its function, and described by the first paragraph of that function's docstring."""
    return Invariant(observe.__name__, " ".join((observe.__doc__ or "").partition("\n\n")[0].split()), **fields)


def on_cells(observe: Callable[[Cells], Iterable[Observation]]) -> Invariant:
    return _described(observe, on_cells=observe)


def on_context(*needs: Need, **fields: Any) -> Callable[[Callable[[EvalContext], Iterable[Observation]]], Invariant]:
    return lambda observe: _described(observe, on_context=observe, needs=needs, **fields)
