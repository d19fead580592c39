"""A diff as sentences, as plain text and as JSON. No I/O."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from core_runtime.assistant.english.terms import counted
from core_runtime.releases.diff.compare import GROUPS, ChangedAnswer, Diff
from core_runtime.releases.diff.contents import Edit
from core_runtime.releases.diff.questions import ROWS_PER_PACK

_MARKS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}


def title(diff: Diff) -> str:
    return f"From {diff.before.label if diff.before else 'nothing'} to {diff.after.label}"


def summary(diff: Diff) -> str:
    if diff.before is None:
        return "Nothing is live yet, so there are no answers to compare."
    counts = [f"{count:,} {GROUPS[group].lower()}" for group, count in _counts(diff).items() if count]
    changed = sum(_counts(diff).values())
    asked = counted(diff.asked, "answer")
    text = f"{changed:,} of {asked} changed: {', '.join(counts)}." if changed else f"None of {asked} changed."
    sampled = f" Every edited row was asked about, and {ROWS_PER_PACK:,} others of each large file."
    return text + sampled * diff.sampled


def blocking(diff: Diff) -> list[str]:
    return [one.reason(diff.before.label) for one in diff.regressions] if diff.before else []


def edit_sections(diff: Diff) -> Iterator[tuple[str, Sequence[Edit]]]:
    """Each kind of edit that there is, under a heading that counts them. With nothing before, only packs are listed."""
    sections = {"Packs": diff.packs, "Entries and facts": diff.entries, "Cases": diff.cases, "Settings": diff.settings}
    for name, edits in sections.items():
        if edits and (diff.before or edits is diff.packs):
            counts = sorted(Counter(edit.change for edit in edits).items())
            yield f"{name}: {', '.join(f'{count:,} {change}' for change, count in counts)}", edits


def edit_text(edit: Edit) -> str:
    return f"{edit.kind} {edit.name}" + (f" ({', '.join(edit.fields)})" if edit.fields else "")


def context(answer: ChangedAnswer) -> str:
    """Where a question came from, and what a reader needs beside the marked words."""
    origin = "asked of the built-in probe glossary" if answer.origin == "probe" else f"{answer.origin} {answer.case}"
    notes = [origin]
    if answer.mount:
        notes.append(f"under {', '.join(answer.mount)}")
    if answer.setup:
        notes.append(f"after “{' '.join(answer.setup)}”")
    if answer.before is None or answer.after is None:
        notes.append(f"a pack that it mounts {'is new' if answer.after else 'was removed'}")
    elif answer.before.surface == answer.after.surface:
        notes.append("the same words, from another reading or other evidence")
    return "; ".join(filter(None, (*notes, answer.fault)))


def marked_text(answer: ChangedAnswer) -> str:
    return "".join(_MARKS[run.mark].format(run.text) for run in answer.words)


def as_lines(diff: Diff) -> Iterator[str]:
    yield title(diff)
    for heading, edits in edit_sections(diff):
        yield from ("", heading, *(f"  {edit.change:<8} {_one_line(edit_text(edit))}" for edit in edits))
    for group, answers in diff.answers.items():
        if answers:
            yield from ("", f"{GROUPS[group]} ({len(answers):,})")
        for answer in answers:
            yield f"  {_one_line(answer.prompt)}  ({_one_line(context(answer))})"
            yield f"    {_one_line(marked_text(answer))}"
    yield from ("", summary(diff))
    if diff.regressions:
        yield from ("Blocks promotion:", *(f"  - {reason}" for reason in blocking(diff)))


def as_json(diff: Diff) -> dict[str, Any]:
    return {"blocked": bool(diff.regressions), "counts": _counts(diff), **asdict(diff)}


def _counts(diff: Diff) -> dict[str, int]:
    return {group: sum(answer.times for answer in answers) for group, answers in diff.answers.items()}


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
