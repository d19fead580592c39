"""One probe's responses under every combination of some axes, and the shape of an invariant over them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, TypeVar

from core_runtime.conversation.mounting import RuntimeConfig
from core_runtime.conversation.response import ChatResponse
from core_runtime.evaluation.bench import NULL_AXES, Bench
from core_runtime.evaluation.outcomes import InvariantResult
from core_runtime.evaluation.scoring import Case
from core_runtime.packs.families import Family

T = TypeVar("T")


def configs(bench: Bench, axes: Sequence[Family]) -> list[RuntimeConfig]:
    """Every combination of the axes' packs, with the other axes at their null packs."""
    keys = [str(family.config_key) for family in axes]
    choices: list[dict[str, Any]] = [
        dict(zip(keys, ids, strict=True))
        for ids in product(*([pack.id for pack in bench.packs.of(one)] for one in axes))
    ]
    return [replace(NULL_AXES, **choice) for choice in choices]


@dataclass(frozen=True, slots=True)
class Cells:
    """One probe, answered under each mount of a grid."""

    bench: Bench
    probe: Case
    responses: dict[RuntimeConfig, ChatResponse]

    def along(self, family: Family) -> Iterator[tuple[str, ChatResponse, ChatResponse]]:
        """Each cell that has a non-null pack on an axis, with its twin that has the null one."""
        key = str(family.config_key)
        null: dict[str, Any] = {key: family.null_pack}
        for config, response in self.responses.items():
            if (pack_id := getattr(config, key)) != family.null_pack and (
                other := self.responses.get(replace(config, **null))
            ):
                yield pack_id, response, other

    def differ(self, pack_id: str, what: str, own: object, null: object) -> str:
        return f"{self.probe.prompt!r}: {what} is {str(own)!r} under {pack_id} and {str(null)!r} under the null pack"


class Observation(NamedTuple):
    """One check. `fault` is empty if it held. `subject` is the pack that it is about, where that matters."""

    fault: str = ""
    subject: str = ""


HELD = Observation()


@dataclass(frozen=True, slots=True)
class Invariant:
    """A property of a lane, observed on each probe's cells or once on the bench.

    It must hold at every observation, or with `somewhere`, at least once for each subject.
    """

    name: str
    description: str
    on_cells: Callable[[Cells], Iterable[Observation]] | None = None
    on_bench: Callable[[Bench], Iterable[Observation]] | None = None
    somewhere: bool = False
    applies: Callable[[Bench], bool] = lambda _: True


def _observed(observe: Callable[[T], Iterable[Observation]], seen: T) -> Iterator[Observation]:
    try:
        yield from observe(seen)
    except Exception as error:  # noqa: BLE001 - a crash fails this invariant, and the lane's other results are kept
        # It has a subject of its own, so that holding `somewhere` else cannot clear it.
        yield Observation(f"the check raised {type(error).__name__}: {error}", "(a crash)")


class Watch:
    """Keeps an invariant's score in constant memory as observations stream past."""

    def __init__(self, invariant: Invariant, bench: Bench) -> None:
        self.invariant, self._applies = invariant, invariant.applies(bench)
        self._checked = 0
        self._faults: dict[str, str] = {}

    def see_cells(self, cells: Cells) -> None:
        if self._applies and self.invariant.on_cells:
            self._see(_observed(self.invariant.on_cells, cells))

    def see_bench(self, bench: Bench) -> None:
        if self._applies and self.invariant.on_bench:
            self._see(_observed(self.invariant.on_bench, bench))

    def _see(self, observations: Iterable[Observation]) -> None:
        for fault, subject in observations:
            self._checked += 1
            if self.invariant.somewhere and not fault:
                self._faults[subject] = ""
            elif fault:
                self._faults.setdefault(subject, fault)

    def result(self, lane: str) -> InvariantResult:
        if not self._applies:
            return InvariantResult(self.invariant.name, lane, "not_applicable", 0, None)
        fault = "; ".join(filter(None, self._faults.values())) if self._checked else "nothing was checked"
        return InvariantResult(self.invariant.name, lane, "failed" if fault else "passed", self._checked, fault or None)


def has_non_null(*families: Family) -> Callable[[Bench], bool]:
    return lambda bench: any(not pack.is_null for family in families for pack in bench.packs.of(family))
