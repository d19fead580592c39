"""`core review`, for gaps and labels."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVarTuple

from pydantic_core import to_jsonable_python

from core_pipelines.cli.output import echo, echo_json, progress, show, warn
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.english.terms import counted, shortened
from core_runtime.release_format.release import open_live
from core_runtime.review import gap_review, label_sample
from core_runtime.review.decisions import list_decisions
from core_runtime.review.gaps import Gap
from core_runtime.review.pack_edit import TEACHING_PACK, unmounted_warning, working_packs
from core_runtime.review.proposal_list import run_advice
from core_runtime.review.reviewed_labels import ReviewedLabel, reviewed_labels
from core_runtime.serving.asked_questions import QuestionLog
from core_runtime.serving.follower import mounts_of
from core_runtime.serving.journal import KEEP_PROMPTS
from core_runtime.workspace.lock import locked
from core_runtime.workspace.paths import Workspace

LabelArguments = TypeVarTuple("LabelArguments")
_SHOWN = 200


def show_gaps(workspace: Workspace, most: int, *, everything: bool, as_json: bool) -> None:
    asked, live = QuestionLog(workspace).read(), _live(workspace)
    found = gap_review.list_gaps(workspace, asked, live, most)
    if everything:
        found = replace(found, decided=list_decisions(workspace, asked, live))
    lines = [line for gap in found.gaps for line in (*_gap_lines(gap), "")]
    for one in found.decided if everything else ():
        standing = "; withdrawn, but still live" if one.withdrawn else "; live" if one.live else "; not yet live"
        outcome = one.outcome + standing * bool(one.pack_id)
        lines += filter(None, (f"{one.turn_id[:12]}  {shortened(one.prompt, _SHOWN)} → {outcome}", one.warning))
    actions = "`core review link ID --row ROW`, `answer ID --text TEXT`, `out-of-scope ID` or `dismiss ID`"
    lines.append(f"{counted(found.total, 'gap')}. Close one with {actions}." if found.total else "There is no gap.")
    show(to_jsonable_python(found), lines, as_json=as_json)
    warn(*found.faults, *_unkept(found.redacted))


def show_sample(workspace: Workspace, pack_id: str | None, most: int, *, as_json: bool) -> None:
    live = _live(workspace)
    dealt = label_sample.deal(workspace, QuestionLog(workspace).read(), live, pack_id, most)
    standing = label_sample.licence_progress(workspace, live, dealt.pack_id)
    lines = []
    for one in dealt.questions:
        lines.append(f"{one.turn_id[:12]}  {shortened(one.prompt, _SHOWN)}")
        lines += [*(f"  {row.id}  {row.title}" for row in one.candidates), ""]
    how = ' Label them in this order: `core review label ID --row ROW`, or `--row ""` for none.'
    lines += [f"{dealt.pack_id}: {standing.standing}. {standing.summary} {standing.next_step}", standing.promise]
    lines.append(f"{counted(dealt.waiting, 'question')} to label.{how * bool(dealt.waiting)}")
    show(to_jsonable_python(dealt) | {"progress": to_jsonable_python(standing)}, lines, as_json=as_json)
    warn(*dealt.faults, *_unkept(dealt.redacted))


def decide(
    decision: Callable[[Workspace, *LabelArguments], list[ReviewedLabel]],
    workspace: Workspace,
    *arguments: *LabelArguments,
    as_json: bool,
    did: str = "Wrote to",
) -> None:
    with progress("reviewing"), locked(workspace):
        labels = decision(workspace, *arguments)
    if as_json:
        echo_json({"labels": to_jsonable_python(labels)})
        return
    written = [one for one in labels if one.pack_id]
    for one in written:
        echo(f"{did} packs/knowledge/{one.pack_id}: {shortened(one.prompt, _SHOWN)} → {one.outcome} ({one.reviewer})")
    echo(run_advice(workspace) if written else f"Done: {labels[0].reviewer}'s dismissal changes no pack.")
    answers = {one.answered_by for one in written if did != "Wrote to" and one.pack_id == TEACHING_PACK} - {None}
    for one in reviewed_labels(working_packs(workspace).values()) if answers else ():
        if one.answered_by in answers:
            echo(f"The answer stays for {one.turn_id[:12]}  {shortened(one.prompt, _SHOWN)}")
    warn(*filter(None, {unmounted_warning(workspace, one.pack_id) for one in written}))


def wordings(
    workspace: Workspace, turn_id: str, prompt: str | None, also: list[str] | None
) -> gap_review.ChosenWordings:
    asked = QuestionLog(workspace).read()
    return [gap_review.Chosen(asked.find(turn_id), prompt), *(gap_review.Chosen(asked.find(one)) for one in also or ())]


def give_label(
    workspace: Workspace, turn_id: str, row: str, prompt: str | None, pack_id: str | None, by: str | None
) -> list[ReviewedLabel]:
    given = [label_sample.GivenLabel(turn_id, row or None, prompt)]
    return label_sample.give_labels(workspace, QuestionLog(workspace).read(), _live(workspace), pack_id, given, by)


def _live(workspace: Workspace) -> Mount:
    return mounts_of(open_live(workspace)).mount()


def _gap_lines(gap: Gap) -> Iterator[str]:
    yield f"Asked {counted(gap.asked, 'time')}" + f", and {gap.disliked:,} called the answer wrong" * bool(gap.disliked)
    yield from (f"  {one.turn_id[:12]}  {shortened(one.prompt, _SHOWN)}" for one in gap.wordings)
    if more := gap.wording_count - len(gap.wordings):
        yield f"  and {counted(more, 'more wording')}"
    yield from (f"  served:  {row.id}  {row.title}" for row in gap.disliked_answers)
    yield from (f"  closest: {row.id}  {row.title}" for row in gap.closest)


def _unkept(redacted: int) -> list[str]:
    return [f"The prompts of {counted(redacted, 'turn')} were not kept. {KEEP_PROMPTS}"] * bool(redacted)
