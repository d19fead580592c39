"""Replays the cases of a release that other code evaluated, since that evidence does not vouch for this code."""

from dataclasses import replace

from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.shards import Lane, lane_result, score_shard, shards_of
from core_runtime.release_format.library_digest import running_library
from core_runtime.release_format.release import Release
from core_runtime.releases.sides import release_side

_FROM_THE_PACKS = ("cognition", "curriculum", "questions", "refusal")


def upgrade_faults(release: Release) -> list[str]:
    """How its written cases, and those made from its packs, fail today. They all passed before it was promoted.

    A server runs no plug-in, so a team's own scorers are left out.
    """
    if release.contents.library == running_library():
        return []
    side = release_side(release, "release")
    cases = {
        lane: [replace(case, expect=replace(case.expect, scorers=())) for case in own]
        for lane, own in side.cases.items()
    }
    context, faults = replace(side, cases=cases).context, []
    lanes = {name: Lane(name, "") for name in cases} | {name: LANES[name] for name in _FROM_THE_PACKS if name in LANES}
    for name in lanes:
        lane = replace(lanes[name], tests=lambda _: False)
        scores = [score_shard(lane, shard, context, lambda _: None) for shard in shards_of(lane, context).values()]
        faults += [f"lane {name}: {reason}" for reason in lane_result(lane, context, scores).reasons]
    return faults
