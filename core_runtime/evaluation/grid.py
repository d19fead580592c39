"""One probe's responses under every combination of some axes, and the shape of an invariant over them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple, TypeVar

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.eval_context import NULL_AXES, EvalContext
from core_runtime.evaluation.outcomes import InvariantResult
from core_runtime.packs.families import Family

T = TypeVar("T")
# A crash has a subject of its own, so that holding somewhere else cannot clear it.
_CRASH = "(a crash)"


def configs(context: EvalContext, axes: Sequence[Family], first: str | None = None) -> list[RuntimeConfig]:
    """Every combination of the axes' packs, with the other axes at their null packs. `first` fixes the first axis."""
    keys = [str(family.config_key) for family in axes]
    packs = [[first] if first and not at else context.packs.ids(family) for at, family in enumerate(axes)]
    choices: list[dict[str, Any]] = [dict(zip(keys, ids, strict=True)) for ids in product(*packs)]
    return [replace(NULL_AXES, **choice) for choice in choices]


@lru_cache(maxsize=4096)
def _with_null(config: RuntimeConfig, key: str) -> RuntimeConfig:
    return replace(config, **{key: getattr(NULL_AXES, key)})


@dataclass(frozen=True, slots=True)
class Cells:
    """One probe, answered under each mount of a slice of a grid. `twins` are cells outside it, to compare with."""

    context: EvalContext
    probe: Case
    responses: dict[RuntimeConfig, ChatResponse]
    twins: dict[RuntimeConfig, ChatResponse] = field(default_factory=dict)
    _pairs: dict[str, list[tuple[str, ChatResponse, ChatResponse]]] = field(default_factory=dict)

    def along(self, family: Family) -> list[tuple[str, ChatResponse, ChatResponse]]:
        """Each cell that has a non-null pack on an axis, with its twin that has the null one."""
        key = str(family.config_key)
        if key not in self._pairs:
            self._pairs[key] = [
                (pack_id, response, other)
                for config, response in self.responses.items()
                if (pack_id := getattr(config, key)) != family.null_pack
                and (other := self.responses.get(null := _with_null(config, key)) or self.twins.get(null))
            ]
        return self._pairs[key]

    def differ(self, pack_id: str, what: str, own: object, null: object) -> str:
        return f"{self.probe.prompt!r}: {what} is {str(own)!r} under {pack_id} and {str(null)!r} under the null pack"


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

    def see(self, observe: Callable[[T], Iterable[Observation]] | None, seen: T) -> None:
        try:
            for fault, subject in observe(seen) if observe else ():
                self.checked += 1
                if fault or self.somewhere:
                    self._note(subject, fault)
        except Exception as error:  # noqa: BLE001 - a crash fails this invariant, and the lane's other results are kept
            self.checked += 1
            self._note(_CRASH, f"the check raised {type(error).__name__}: {error}")

    def add(self, other: "InvariantTally") -> None:
        self.checked += other.checked
        for subject, fault in other.faults.items():
            self._note(subject, fault)

    def _note(self, subject: str, fault: str) -> None:
        self.faults[subject] = fault and self.faults.get(subject, fault)


@dataclass(frozen=True, slots=True)
class Invariant:
    """A property of a lane, observed on each probe's cells or once on the bench.

    It must hold at every observation, or with `somewhere`, at least once for each subject. `head_start` begins work
    that `on_context` would otherwise wait for.
    """

    name: str
    description: str
    on_cells: Callable[[Cells], Iterable[Observation]] | None = None
    on_context: Callable[[EvalContext], Iterable[Observation]] | None = None
    somewhere: bool = False
    applies: Callable[[EvalContext], bool] = lambda _: True
    head_start: Callable[[EvalContext], object] | None = None

    def result(self, lane: str, context: EvalContext, seen: InvariantTally | None) -> InvariantResult:
        if not self.applies(context):
            return InvariantResult(self.name, lane, "not_applicable", 0, None)
        if not (seen and seen.checked):
            return InvariantResult(self.name, lane, "failed", 0, "nothing was checked")
        fault = "; ".join(filter(None, seen.faults.values()))
        return InvariantResult(self.name, lane, "failed" if fault else "passed", seen.checked, fault or None)


def has_non_null(*families: Family) -> Callable[[EvalContext], bool]:
    return lambda context: any(pack_id != one.null_pack for one in families for pack_id in context.packs.ids(one))
