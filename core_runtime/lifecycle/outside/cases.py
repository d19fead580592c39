"""The cases of an outside target's lanes, made from the candidate and the releases before it."""

from collections.abc import Iterator

from core_runtime.assistant.conversation.mount import Mounter, RuntimeConfig
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.errors import BlockedError, InputError, nearest
from core_runtime.evaluation.case import GOLDEN, Case
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.outside.lanes import TARGET_LANES, target_cases
from core_runtime.evaluation.outside.stale_cases import STALE
from core_runtime.evaluation.shards import SMOKE_CASES
from core_runtime.lifecycle.steps import LaneChoice
from core_runtime.release_format.release import open_release
from core_runtime.releases.base import BASE_FILE, missing_history
from core_runtime.releases.ledger import read_ledger
from core_runtime.releases.sharing.cache import release_folder
from core_runtime.targets.outside.settings import OutsideTarget
from core_runtime.workspace.paths import Workspace

_EARLIER_RELEASES = 10


def made_cases(
    workspace: Workspace, target: OutsideTarget, candidate: str, context: EvalContext, lanes: LaneChoice, *, smoke: bool
) -> list[Case]:
    names, settings = {*TARGET_LANES, *context.cases, *[GOLDEN] * bool(target.settings.questions)}, target.settings
    if lanes is not None and names.isdisjoint(lanes):
        raise InputError(f"That has no lane for an outside target. {nearest(next(iter(lanes), ''), names)}")
    noted = missing_history(workspace, read_ledger(workspace)) if lanes is None or STALE in lanes else None
    if noted and (noted.number, noted.candidate) != (1, candidate):
        reason = (
            f"{BASE_FILE} names release {noted.number}, and this clone lacks that history, so the lane {STALE} "
            "cannot catch answers from earlier releases. Share releases through a [store], or copy "
            f"assets/releases/ here. To do without that history, delete {BASE_FILE}."
        )
        raise BlockedError(f"Target '{target.name}' was not asked:", [reason])
    if smoke:
        settings = settings.model_copy(update={"sample": min(settings.sample, SMOKE_CASES)})
    cases = target_cases(context, earlier_knowledge(workspace, candidate), settings)
    return [one for one in cases if lanes is None or one.lane in lanes]


def earlier_knowledge(workspace: Workspace, candidate: str) -> Iterator[Knowledge]:
    """What the latest other releases knew, newest first."""
    digests = dict.fromkeys(entry.candidate for entry in reversed(read_ledger(workspace)))
    for digest in [one for one in digests if one != candidate][:_EARLIER_RELEASES]:
        release = open_release(release_folder(workspace, digest), expected=digest)
        yield Mounter.of(release.packs, release.settings).mount(RuntimeConfig()).knowledge
