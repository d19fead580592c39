"""A lane as parts. A part is the unit that is reused from an earlier run, or sent to a worker."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from core_runtime.conversation.mounting import RuntimeConfig
from core_runtime.conversation.response import ChatResponse
from core_runtime.evaluation import derived
from core_runtime.evaluation.bench import Bench
from core_runtime.evaluation.grid import Cells, Invariant, configs
from core_runtime.evaluation.outcomes import CaseResult, LaneResult
from core_runtime.evaluation.scoreboard import Score, Scoreboard
from core_runtime.evaluation.scoring import Case
from core_runtime.packs.families import Family

SMOKE_CASES = 8
Part = Callable[[Scoreboard], None]
_PROBE_SETS = {"probes": derived.library_probes, "entries": derived.sampled_probes}


@dataclass(frozen=True, slots=True)
class Lane:
    """A lane runs its folder's written cases, the cases that it makes, and each probe across its `axes`.

    With no case at all it fails, unless the workspace has no pack that it `tests`. What it makes is cut into `shares`.
    """

    name: str
    description: str
    makes: Callable[[Bench], Iterable[Case]] | None = None
    axes: tuple[Family, ...] = ()
    invariants: tuple[Invariant, ...] = ()
    tests: Callable[[Bench], bool] = lambda _: True
    shares: int = 1


def parts_of(lane: Lane, bench: Bench) -> dict[str, Part]:
    """The lane's parts by name, in the order of their rows. A grid is cut by the packs of its first axis."""
    parts: dict[str, Part] = {"written cases": _play_written} if bench.cases.get(lane.name) else {}
    for share in range(lane.shares) if lane.makes else ():
        which = f" {share + 1}/{lane.shares}" if lane.shares > 1 else ""
        parts[f"made cases{which}"] = partial(_play_made, lane, share)
    for probes in _PROBE_SETS if lane.axes else ():
        for pack_id in bench.packs.ids(lane.axes[0]):
            parts[f"{probes} under {pack_id}"] = partial(_play_grid, lane, probes, pack_id)
    return parts | {one.name: partial(_observe, one) for one in lane.invariants if one.on_bench}


def play_part(lane: Lane, part: Part, bench: Bench, sink: Callable[[CaseResult], None]) -> tuple[Score, dict[str, str]]:
    """A part's score, and the digest of each input that it read."""
    board = Scoreboard(lane.name, bench, sink)
    with bench.tracing() as reads:
        part(board)
    return board.score, {name: bench.inputs.get(name, "") for name in sorted(reads)}


def lane_result(lane: Lane, bench: Bench, scores: Iterable[Score]) -> LaneResult:
    total = Score()
    for score in scores:
        total.add(score)
    invariants = tuple(one.result(lane.name, bench, total.sightings.get(one.name)) for one in lane.invariants)
    return total.result(lane.name, invariants, bench.settings.promotion.coverage_floor, applies=lane.tests(bench))


def _play_written(board: Scoreboard) -> None:
    written = board.bench.written(board.lane)
    for case in derived.spread(written, SMOKE_CASES) if board.bench.scope == "smoke" else written:
        board.play(case)


def _play_made(lane: Lane, share: int, board: Scoreboard) -> None:
    bench = board.bench

    def made() -> Iterator[Case]:
        assert lane.makes is not None
        return islice(lane.makes(bench), SMOKE_CASES if bench.scope == "smoke" else None)

    cases: Iterable[Case]
    if lane.shares > 1:
        every = bench.once(lane.name, "made", lambda: list(made()))
        cases = every[share * len(every) // lane.shares : (share + 1) * len(every) // lane.shares]
    else:
        cases = made()
    for case in cases:
        board.play(case)


def _play_grid(lane: Lane, probes: str, pack_id: str, board: Scoreboard) -> None:
    bench, first = board.bench, lane.axes[0]
    mounts, nulls = configs(bench, lane.axes, first=pack_id), configs(bench, lane.axes, first=first.null_pack)
    watched = [(one, board.sightings(one)) for one in lane.invariants if one.on_cells]
    for at, probe in enumerate(_PROBE_SETS[probes](bench)):
        played = ((config, board.play(replace(probe, config=config))) for config in mounts)
        own = {config: response for config, response in played if response}
        twins = {} if mounts == nulls else bench.once(lane.name, (probes, at), partial(_answers, bench, probe, nulls))
        cells = Cells(bench, probe, own, twins)
        for invariant, seen in watched:
            seen.see(invariant.on_cells, cells)


def _answers(bench: Bench, probe: Case, mounts: Sequence[RuntimeConfig]) -> dict[RuntimeConfig, ChatResponse]:
    found = {}
    for config in mounts:
        # The null pack's own part plays this same cell, and fails the lane if it raises.
        with suppress(Exception):
            found[config] = bench.ask(replace(probe, config=config))
    return found


def _observe(invariant: Invariant, board: Scoreboard) -> None:
    board.sightings(invariant).see(invariant.on_bench, board.bench)
