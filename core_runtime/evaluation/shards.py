"""A lane, and the shards that it is cut into. A shard is what is reused from an earlier run, or sent to a worker."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.errors import raise_if_interrupted
from core_runtime.evaluation import derived_cases
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.eval_context import EVERYTHING, EvalContext, Need, pack_input
from core_runtime.evaluation.grid import Cells, configs
from core_runtime.evaluation.invariant import Invariant
from core_runtime.evaluation.outcomes import CaseResult, LaneResult
from core_runtime.evaluation.scoreboard import Score, Scoreboard
from core_runtime.packs.families import KNOWLEDGE, Family

SMOKE_CASES = 8
WRITTEN, MADE = "written cases", "made cases"

_PROBE_SETS = {"probes": derived_cases.library_probes, "entries": derived_cases.sampled_probes}


@dataclass(frozen=True, slots=True)
class Lane:
    """A lane runs its folder's written cases, the cases that it `makes`, and each probe across its `axes`.

    With no case at all it fails, unless the workspace has no pack that it `tests`. The cases that it makes are cut into
    so many `shares`, and each of those `needs` the same inputs.
    """

    name: str
    description: str
    makes: Callable[[EvalContext], Iterable[Case]] | None = None
    axes: tuple[Family, ...] = ()
    invariants: tuple[Invariant, ...] = ()
    tests: Callable[[EvalContext], bool] = lambda _: True
    shares: int = 1
    needs: tuple[Need, ...] = EVERYTHING


class Shard(NamedTuple):
    """`run` is given only what the shard `needs`, so its result stands for as long as those inputs do."""

    run: Callable[[Scoreboard], None]
    needs: tuple[Need, ...]


def shards_of(lane: Lane, context: EvalContext) -> dict[str, Shard]:
    """The lane's shards by name, in the order of their rows. A grid is cut by the packs of its first axis."""
    shards = {}
    if context.cases.get(lane.name):
        shards[WRITTEN] = Shard(_run_written, tuple(context.written_inputs(lane.name)))
    for share in range(lane.shares) if lane.makes else ():
        which = f" {share + 1}/{lane.shares}" if lane.shares > 1 else ""
        shards[MADE + which] = Shard(partial(_run_made, lane, share), lane.needs)
    for probes in _PROBE_SETS if lane.axes else ():
        for pack_id in context.packs.ids(lane.axes[0]):
            needs: tuple[Need, ...] = (pack_input(lane.axes[0], pack_id), *lane.axes[1:])
            needs += (KNOWLEDGE,) if probes == "entries" else ()
            shards[f"{probes} under {pack_id}"] = Shard(partial(_run_grid, lane, probes, pack_id), needs)
    return shards | {one.name: Shard(partial(_observe, one), one.needs) for one in lane.invariants if one.on_context}


def score_shard(lane: Lane, shard: Shard, context: EvalContext, sink: Callable[[CaseResult], None]) -> Score:
    board = Scoreboard(lane.name, context.holding(shard.needs), sink, lane.invariants)
    shard.run(board)
    return board.score


def lane_result(lane: Lane, context: EvalContext, scores: Iterable[Score]) -> LaneResult:
    total = Score()
    for score in scores:
        total.add(score)
    cases = total.tally.total
    invariants = tuple(one.result(lane.name, context, total.invariants.get(one.name), cases) for one in lane.invariants)
    return total.result(lane.name, invariants, context.settings.promotion.coverage_floor, applies=lane.tests(context))


def _run_written(board: Scoreboard) -> None:
    written = board.context.cases[board.lane]
    board.run_all(derived_cases.spread(written, SMOKE_CASES) if board.context.scope == "smoke" else written)


def _run_made(lane: Lane, share: int, board: Scoreboard) -> None:
    assert lane.makes is not None
    context = board.context
    cases: Iterable[Case] = islice(lane.makes(context), SMOKE_CASES if context.scope == "smoke" else None)
    if lane.shares > 1:
        if MADE not in (shared := context.shared_in(lane.name)):
            shared[MADE] = list(cases)
        every = shared[MADE]
        cases = every[share * len(every) // lane.shares : (share + 1) * len(every) // lane.shares]
    board.run_all(cases)


def _run_grid(lane: Lane, probes: str, pack_id: str, board: Scoreboard) -> None:
    """Each slice is compared with the null pack's, whose inputs it has too. That slice is therefore shared."""
    context, first, shared = board.context, lane.axes[0], board.context.shared_in(lane.name)
    mounts, nulls = configs(context, lane.axes, first=pack_id), configs(context, lane.axes, first=first.null_pack)
    watched = [(one, board.invariant_tally(one)) for one in lane.invariants if one.on_cells]
    for at, probe in enumerate(_PROBE_SETS[probes](context)):
        answers = board.run([replace(probe, config=config) for config in mounts])
        own = {config: answer.raw for config, answer in zip(mounts, answers, strict=True) if not answer.error}
        if (probes, at) not in shared:
            shared[probes, at] = own if mounts == nulls else _responses(context, probe, nulls)
        cells = Cells(context, probe, own, {} if mounts == nulls else shared[probes, at])
        for invariant, seen in watched:
            seen.see(invariant.on_cells, cells)


def _responses(context: EvalContext, probe: Case, mounts: Sequence[RuntimeConfig]) -> dict[RuntimeConfig, ChatResponse]:
    """A cell that raises is left out. The null pack's own shard runs it, and fails the lane."""
    found = {}
    for config in mounts:
        try:
            found[config] = context.respond(replace(probe, config=config))
        except Exception as error:  # noqa: BLE001 - see above
            raise_if_interrupted(error)
    return found


def _observe(invariant: Invariant, board: Scoreboard) -> None:
    board.invariant_tally(invariant).see(invariant.on_context, board.context)
