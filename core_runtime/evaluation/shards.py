"""A lane, and the shards that it is cut into. A shard is what is reused from an earlier run, or sent to a worker."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.errors import raise_if_interrupted
from core_runtime.evaluation import derived_cases
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.gloss_inputs import whole_input
from core_runtime.evaluation.grid import Cells, configs
from core_runtime.evaluation.invariant import Invariant
from core_runtime.evaluation.outcomes import CaseResult, LaneResult
from core_runtime.evaluation.scoreboard import Score, Scoreboard
from core_runtime.packs.families import Family

SMOKE_CASES = 8
WRITTEN, MADE = "written cases", "made cases"

Shard = Callable[[Scoreboard], None]
_PROBE_SETS = {"probes": derived_cases.library_probes, "entries": derived_cases.sampled_probes}


@dataclass(frozen=True, slots=True)
class Lane:
    """A lane runs its folder's written cases, the cases that it `makes`, and each probe across its `axes`.

    With no case at all it fails, unless the workspace has no pack that it `tests`. The cases that it makes are cut into
    so many `shares`.
    """

    name: str
    description: str
    makes: Callable[[EvalContext], Iterable[Case]] | None = None
    axes: tuple[Family, ...] = ()
    invariants: tuple[Invariant, ...] = ()
    tests: Callable[[EvalContext], bool] = lambda _: True
    shares: int = 1


def shards_of(lane: Lane, context: EvalContext) -> dict[str, Shard]:
    """The lane's shards by name, in the order of their rows. A grid is cut by the packs of its first axis."""
    shards: dict[str, Shard] = {WRITTEN: _run_written} if context.cases.get(lane.name) else {}
    for share in range(lane.shares) if lane.makes else ():
        which = f" {share + 1}/{lane.shares}" if lane.shares > 1 else ""
        shards[MADE + which] = partial(_run_made, lane, share)
    for probes in _PROBE_SETS if lane.axes else ():
        for pack_id in context.packs.ids(lane.axes[0]):
            shards[f"{probes} under {pack_id}"] = partial(_run_grid, lane, probes, pack_id)
    return shards | {one.name: partial(_observe, one) for one in lane.invariants if one.on_context}


def score_shard(
    lane: Lane, shard: Shard, context: EvalContext, sink: Callable[[CaseResult], None]
) -> tuple[Score, dict[str, str]]:
    """A shard's score, and the digest of each input that it read."""
    board = Scoreboard(lane.name, context, sink, lane.invariants)
    with context.tracker.tracking() as reads:
        shard(board)
    # A pack that was read whole covers its pieces.
    names = sorted(name for name in reads if (whole := whole_input(name)) == name or whole not in reads)
    return board.score, {name: context.digest_of(name) for name in names}


def lane_result(lane: Lane, context: EvalContext, scores: Iterable[Score]) -> LaneResult:
    total = Score()
    for score in scores:
        total.add(score)
    cases = total.tally.total
    invariants = tuple(one.result(lane.name, context, total.invariants.get(one.name), cases) for one in lane.invariants)
    return total.result(lane.name, invariants, context.settings.promotion.coverage_floor, applies=lane.tests(context))


def _run_written(board: Scoreboard) -> None:
    written = board.context.written(board.lane)
    board.run_all(derived_cases.spread(written, SMOKE_CASES) if board.context.scope == "smoke" else written)


def _run_made(lane: Lane, share: int, board: Scoreboard) -> None:
    context = board.context

    def made() -> Iterator[Case]:
        assert lane.makes is not None
        return islice(lane.makes(context), SMOKE_CASES if context.scope == "smoke" else None)

    cases: Iterable[Case]
    if lane.shares > 1:
        every = context.tracker.shared(lane.name, "made", lambda: list(made()))
        cases = every[share * len(every) // lane.shares : (share + 1) * len(every) // lane.shares]
    else:
        cases = made()
    board.run_all(cases)


def _run_grid(lane: Lane, probes: str, pack_id: str, board: Scoreboard) -> None:
    context, first = board.context, lane.axes[0]
    mounts, nulls = configs(context, lane.axes, first=pack_id), configs(context, lane.axes, first=first.null_pack)
    watched = [(one, board.invariant_tally(one)) for one in lane.invariants if one.on_cells]
    for at, probe in enumerate(_PROBE_SETS[probes](context)):
        scored, key = partial(_scored_responses, board, probe, mounts), (probes, at)
        if mounts == nulls:
            own, twins = context.tracker.share(lane.name, key, scored), {}
        else:
            own, twins = scored(), context.tracker.shared(lane.name, key, partial(_responses, context, probe, nulls))
        cells = Cells(context, probe, own, twins)
        for invariant, seen in watched:
            seen.see(invariant.on_cells, cells)


def _scored_responses(
    board: Scoreboard, probe: Case, mounts: Sequence[RuntimeConfig]
) -> dict[RuntimeConfig, ChatResponse]:
    answers = board.run_batch([replace(probe, config=config) for config in mounts])
    return {config: answer.raw for config, answer in zip(mounts, answers, strict=True) if answer}


def _responses(context: EvalContext, probe: Case, mounts: Sequence[RuntimeConfig]) -> dict[RuntimeConfig, ChatResponse]:
    """A cell that raises is left out. The null pack's own shard runs it, and fails the lane."""
    found = {}
    answers = context.ask_all([replace(probe, config=config) for config in mounts])
    for config, answer in zip(mounts, answers, strict=True):
        if isinstance(answer, Exception):
            raise_if_interrupted(answer)
        else:
            found[config] = answer.raw
    return found


def _observe(invariant: Invariant, board: Scoreboard) -> None:
    board.invariant_tally(invariant).see(invariant.on_context, board.context)
