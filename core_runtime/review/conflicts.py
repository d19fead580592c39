"""Lists the conflicts of the working packs, and records that a person means both sides of one."""

from collections.abc import Sequence
from typing import NamedTuple

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.errors import InputError
from core_runtime.evaluation.reuse.conflict_cache import kept_conflicts
from core_runtime.judging.judge import Judge
from core_runtime.judging.rival_sentences import judged_conflicts
from core_runtime.packs.conflict import Conflict
from core_runtime.ratification.row_conflicts import overturned_facts
from core_runtime.review.pack_edit import PackEdit, plain_note, reviewer_name, working_packs
from core_runtime.statements.conflicts import DISMISSALS, dismissals, still_open
from core_runtime.workspace.lock import locked
from core_runtime.workspace.paths import Workspace

_SHORTEST_ID = 4


class ConflictList(NamedTuple):
    """Each that is `dismissed` comes with the reason."""

    open: list[Conflict]
    dismissed: list[tuple[Conflict, str]]


def list_conflicts(workspace: Workspace, judge: Judge | None = None) -> ConflictList:
    packs = list(working_packs(workspace).values())
    knowledge, reasons = Knowledge(packs), dismissals(packs)
    found = [*(judged_conflicts(knowledge.passages, judge) if judge else ()), *kept_conflicts(workspace, packs)]
    dismissed = {one.id: (one, reasons[one.id]) for one in found if one.id in reasons}
    return ConflictList([*overturned_facts(knowledge), *still_open(found, packs)], list(dismissed.values()))


def dismiss(
    workspace: Workspace, name: str, reason: str, reviewer: str | None = None, judge: Judge | None = None
) -> tuple[Conflict, str]:
    """Returns the conflict, and the file that now records its dismissal."""
    if not (reason := plain_note("reason", reason)):
        raise InputError("A dismissal needs a reason. Say why both are meant, with --reason TEXT.")
    with locked(workspace):
        edit, conflict = PackEdit(workspace), _named(list_conflicts(workspace, judge).open, name.strip().lower())
        if conflict.kind == "facts":
            raise InputError(f"Facts that contradict each other cannot both be meant. {conflict.why}")
        # A teaching pack is removed with its last correction, and so is the last choice.
        pack_id = min(
            (side.pack_id for side in conflict.sides), key=lambda one: edit.pack(one).model.role == "teaching"
        )
        row = {"conflict": conflict.id, "reason": reason, "reviewer": reviewer_name(reviewer)}
        edit.add(pack_id, DISMISSALS, [row | {"sides": [side.text for side in conflict.sides]}])
        edit.write()
    return conflict, f"packs/knowledge/{pack_id}/{DISMISSALS}"


def _named(conflicts: Sequence[Conflict], name: str) -> Conflict:
    found = [one for one in conflicts if one.id.startswith(name) and len(name) >= _SHORTEST_ID]
    if len(found) != 1:
        raise InputError(
            f"'{name[:80]}' is not the id of one open conflict. It may be dismissed already, or a side may have been "
            "edited. `core conflicts` lists them."
        )
    return found[0]
