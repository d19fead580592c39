"""What a candidate or a release changes, as metadata."""

from collections.abc import Callable, Sequence
from typing import Any

from core_pipelines.orchestration.assets.metadata import SHOWN_ROWS, table, text
from core_runtime.errors import CoreError
from core_runtime.evaluation.reuse.cache import Cache, code_inputs
from core_runtime.release_format.release import Release, read_head
from core_runtime.releases.diff import explain
from core_runtime.releases.diff.compare import compare
from core_runtime.releases.ledger import LedgerEntry
from core_runtime.releases.sharing.cache import pull
from core_runtime.releases.sides import Side, named_side, release_side, scorers_for
from core_runtime.workspace.paths import Workspace


def candidate_changes(workspace: Workspace, candidate: Release) -> dict[str, Any]:
    try:
        pull(workspace, needs_live=False)
        head = read_head(workspace)
    except CoreError as error:
        return _no_diff(error)
    if head is None or head.candidate == candidate.candidate:
        return {"diff": text("This candidate is the live release." if head else "Nothing is live yet.")}
    return _changes(
        workspace, head.number, (head.candidate, candidate.candidate), lambda: release_side(candidate, "candidate")
    )


def release_changes(workspace: Workspace, ledger: Sequence[LedgerEntry]) -> dict[str, Any]:
    """What the last entry of the ledger changed."""
    if len(ledger) == 1:
        return {"diff": text("This is the first release, so there was nothing to compare it with.")}
    before, live = ledger[-2:]
    return _changes(
        workspace, before.number, (before.candidate, live.candidate), lambda: named_side(workspace, str(live.number))
    )


def _changes(workspace: Workspace, number: int, digests: tuple[str, str], after: Callable[[], Side]) -> dict[str, Any]:
    """The diff from release `number`. The last one is kept, because a candidate's is wanted again at its release."""
    cache, key = Cache(workspace, "diffs"), ascii([digests, code_inputs()])
    if isinstance(kept := cache.get(key), str):
        try:
            found = _described(workspace, named_side(workspace, str(number)), after())
        except CoreError as error:
            return _no_diff(error)
        cache.put(key, found)
        cache.save([key])
    else:
        found = kept.value
    tables = {
        "changed_answers": (found["answers"], ("group", "prompt", "answer", "from")),
        "edits": (found["edits"], ("change", "what", "words")),
        "moved_questions": (found["moved"], ("prompt", "move")),
    }
    return {
        "diff": text(f"Since release {number}: {found['summary']}"),
        "changed_packs": text(found["packs"]),
        **{name: table(rows, columns) for name, (rows, columns) in tables.items() if rows},
        **found["counts"],
    }


def _described(workspace: Workspace, before: Side, after: Side) -> dict[str, Any]:
    diff = compare(before, after, scorers_for(workspace, before, after))
    edits = (*diff.packs, *diff.settings, *diff.cases, *diff.entries)
    answers = list(explain.ordered_answers(diff))[:SHOWN_ROWS]
    return {
        "summary": "\n".join((explain.summary(diff), *explain.blocking(diff))),
        "packs": ", ".join(f"{edit.kind}/{edit.name} ({edit.change})" for edit in diff.packs[:SHOWN_ROWS]) or "none",
        "answers": [
            {"group": group, "prompt": one.prompt, "answer": explain.marked_text(one), "from": explain.context(one)}
            for group, one in answers
        ],
        "edits": [
            {"change": edit.change, "what": explain.edit_text(edit), "words": "; ".join(explain.edit_lines(edit))}
            for edit in edits[:SHOWN_ROWS]
        ],
        "moved": [{"prompt": one.prompt, "move": explain.move_text(one)} for one in diff.labels.moved[:SHOWN_ROWS]],
        "counts": {group: len(found) for group, found in diff.answers.items()} | {"regressions": len(diff.regressions)},
    }


def _no_diff(error: CoreError) -> dict[str, Any]:
    """A damaged release must not stop the run that would replace it."""
    return {"diff": text(f"No diff could be made: {error}")}
