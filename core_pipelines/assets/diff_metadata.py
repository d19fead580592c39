"""The candidate's diff against the live release, as metadata."""

from typing import Any

from core_pipelines.assets.metadata import SHOWN_ROWS, table, text
from core_runtime.errors import CoreError
from core_runtime.release_format.release import Release, read_head
from core_runtime.releases.diff import explain
from core_runtime.releases.diff.compare import compare
from core_runtime.releases.sides import live_side, release_side, scorers_for
from core_runtime.workspace.paths import Workspace


def diff_metadata(workspace: Workspace, candidate: Release) -> dict[str, Any]:
    try:
        head = read_head(workspace)
        if head is None or head.candidate == candidate.candidate:
            return {"diff": text("This candidate is the live release." if head else "Nothing is live yet.")}
        before, after = live_side(workspace), release_side(candidate, "candidate")
        diff = compare(before, after, scorers_for(workspace, before, after))
    except CoreError as error:
        # A damaged live release must not stop the run that would replace it.
        return {"diff": text(f"No diff could be made: {error}")}
    edits = (
        {"change": edit.change, "what": explain.edit_text(edit)}
        for edit in (*diff.packs, *diff.settings, *diff.cases, *diff.entries[:SHOWN_ROWS])
    )
    answers = (
        {"group": group, "prompt": one.prompt, "answer": explain.marked_text(one), "from": explain.context(one)}
        for group, found in diff.answers.items()
        for one in found[: SHOWN_ROWS // len(diff.answers)]
    )
    return {
        "diff": text("\n".join((f"{explain.title(diff)}. {explain.summary(diff)}", *explain.blocking(diff)))),
        **{group: len(found) for group, found in diff.answers.items()},
        "regressions": len(diff.regressions),
        "edits": table(edits, ("change", "what")),
        "changed_answers": table(answers, ("group", "prompt", "answer", "from")),
    }
