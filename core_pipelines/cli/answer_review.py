"""`core review`, for an outside target's answers."""

from collections.abc import Iterator

from pydantic_core import to_jsonable_python

from core_pipelines.cli.output import progress, show
from core_runtime.assistant.english.terms import counted
from core_runtime.evaluation.outside.last_word import Ruling
from core_runtime.review.answers import AnswerToRead, ReadingList, find_answer, give_verdict, reading_list, require_read
from core_runtime.text.sentences import marked_text
from core_runtime.workspace.lock import locked
from core_runtime.workspace.paths import Workspace


def show_answers(workspace: Workspace, target: str, most: int, *, everything: bool, as_json: bool) -> None:
    found = reading_list(workspace, target, most, with_decided=everything)
    lines = [
        f"To read: {counted(found.flagged, 'answer')} that the judge did not pass.",
        *(line for one in found.answers for line in _answer_lines(one, is_blind=False)),
        "",
        "The random sample. Decide these in order, and stop when you like." if found.sample else "No sample is left.",
        *(line for one in found.sample for line in _answer_lines(one, is_blind=True)),
        "",
        *(f"{one.id}  {one.verdict}, by {one.reviewer}: {marked_text(one.prompt, ())}" for one in found.decided),
        "Decide with `core review verdict ID --faithful`, `--unfaithful`, or `--unfair --reason TEXT`.",
    ]
    show(to_jsonable_python(found), [*lines, *_standing_lines(found)], as_json=as_json)


def decide(
    workspace: Workspace, item: str, ruling: Ruling | None, why: str, by: str | None, seen: str | None, *, as_json: bool
) -> None:
    with progress("reviewing"), locked(workspace):
        require_read(found := find_answer(workspace, item), seen, by)
        given = give_verdict(workspace, found, ruling, why, by)
    now, folder = reading_list(workspace, found.run["target"], 0), workspace.verdicts.relative_to(workspace.root)
    about = given.model_dump(mode="json") if given else {"id": found.answer.answer_id, "verdict": None}
    said = f"{about['id']}: {ruling or 'withdrawn'}. Commit {folder.as_posix()}/."
    show(
        about | {key: to_jsonable_python(getattr(now, key)) for key in ("result", "reasons", "corrected")},
        [said, *_standing_lines(now)],
        as_json=as_json,
    )


def _standing_lines(found: ReadingList) -> list[str]:
    result = {"passed": "passes", "failed": "fails", "undecided": "is undecided"}[found.result]
    return [found.summary, *found.reasons, f"The latest run of {found.target} {result}."]


def _answer_lines(one: AnswerToRead, *, is_blind: bool) -> Iterator[str]:
    """The sample measures the judge, so it is shown without the judge's opinion."""
    yield ""
    yield f"{one.id}  {one.lane}/{one.case_id}" + f"  {one.outcome}: {marked_text(one.detail, ())}" * (not is_blind)
    rows = [*(("earlier", turn) for turn in one.earlier_turns), ("asked", one.prompt), ("got", one.answer)]
    rows += [("expected", one.expected)] * bool(one.expected)
    for claim in (claim for claim in one.claims if is_blind or claim.verdict != "supported"):
        rows.append(("claim", marked_text(claim.text, () if is_blind else claim.marked, claim.span[0])))
        rows += [("evidence", f"{row.text} ({row.source})") for row in claim.evidence]
    if not all(claim.evidence for claim in one.claims):
        rows += [("source", text) for text in one.sources] or [("source", "none")]
    yield from (f"  {name + ':':<10}{marked_text(text, ())}" for name, text in rows)
