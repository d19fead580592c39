"""A diff as sentences, as plain text and as JSON. No I/O."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from core_runtime.assistant.english.terms import counted
from core_runtime.packs.families import AXES
from core_runtime.releases.diff.compare import GROUPS, ChangedAnswer, Diff
from core_runtime.releases.diff.contents import Edit
from core_runtime.releases.diff.labels import LabelChanges, MovedQuestion
from core_runtime.releases.diff.questions import ROWS_PER_PACK
from core_runtime.releases.diff.words import MarkedWords, abridged
from core_runtime.releases.sides import WORKING_PACKS

_MARKS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}
MOVED = "Labelled questions that go to another passage"
_SHOWN_WHEN_FOLDED, _MOVES_SHOWN = 3, 20
_WORDS_AROUND_A_CHANGE = 12


@dataclass(frozen=True, slots=True)
class AnswerSection:
    """Changed answers of one group under one heading. They are `folded` if they say nothing of substance."""

    heading: str
    group: str
    answers: list[ChangedAnswer]
    folded: bool


def title(diff: Diff) -> str:
    if diff.before is None:
        return f"Contents of {diff.after.label}"
    if diff.after.label == WORKING_PACKS:
        return f"Changes since {diff.before.label}"
    return f"Changes from {diff.before.label} to {diff.after.label}"


def summary(diff: Diff) -> str:
    if diff.fault:
        return "No answers could be compared, because of a fault."
    if diff.before is None:
        return "Nothing is live yet, so there are no answers to compare."
    counts = [f"{count:,} {GROUPS[group].lower()}" for group, count in _counts(diff).items() if count]
    changed = sum(_counts(diff).values())
    asked = counted(diff.asked, "answer")
    text = f"{changed:,} of {asked} changed: {', '.join(counts)}." if changed else f"None of {asked} changed."
    sampled = f" Every edited row was asked about, and {ROWS_PER_PACK:,} others of each large file."
    one_sided = (one for answers in diff.answers.values() for one in answers if not (one.before and one.after))
    if samples := sum(_is_sample(diff, one) for one in one_sided):
        text += f" That includes {counted(samples, 'sample')} under a new or removed pack."
    return text + sampled * diff.sampled + _label_summary(diff.labels)


def _label_summary(labels: LabelChanges) -> str:
    moved = len(labels.moved)
    ways = ", ".join(f"{count:+,} {way}" for way, count in labels.ways.items())
    text = f" {counted(moved, 'question')} now {'goes' if moved == 1 else 'go'} to another passage." if moved else ""
    return text + (f" Of the labels: {ways}." if ways else "")


def move_text(moved: MovedQuestion) -> str:
    labelled = f"labelled {moved.labelled}" if moved.labelled else "labelled as having no answer"
    return f"from {moved.before or 'nothing'} ({moved.was}) to {moved.after or 'nothing'} ({moved.now}); {labelled}"


def answer_sections(diff: Diff) -> list[AnswerSection]:
    """Every changed answer once: changes of substance, the same in samples under edited packs, then what is folded."""
    own, sampled, reworded, one_sided = [], [], [], []
    for group, answers in diff.answers.items():
        name = GROUPS[group]
        if group == "reworded_only":
            reworded.append(AnswerSection(name, group, sorted(answers, key=lambda one: _is_sample(diff, one)), True))
            continue
        own.append(AnswerSection(name, group, [one for one in answers if not _is_sample(diff, one)], False))
        samples = [one for one in answers if _is_sample(diff, one)]
        both = [one for one in samples if one.before and one.after]
        sampled.append(AnswerSection(f"{name}, in samples under an edited pack", group, both, False))
        one_sided += [
            AnswerSection("Samples under a new pack", group, [one for one in samples if one.before is None], True),
            AnswerSection("Samples under a removed pack", group, [one for one in samples if one.after is None], True),
        ]
    return [section for section in (*own, *sampled, *reworded, *one_sided) if section.answers]


def ordered_answers(diff: Diff) -> list[tuple[str, ChangedAnswer]]:
    """Each changed answer with its group, changes of substance first, as `answer_sections` orders them."""
    return [(section.group, answer) for section in answer_sections(diff) for answer in section.answers]


def _is_sample(diff: Diff, answer: ChangedAnswer) -> bool:
    """Whether the question was asked only to show an edited axis pack at work."""
    if answer.origin in ("written", "journal") or not answer.mount:
        return False
    axes = {family.name for family in AXES.values()}
    return any(edit.kind in axes and answer.mount == (edit.name,) for edit in diff.packs)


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


def edit_words(edit: Edit) -> list[tuple[str, tuple[MarkedWords, ...]]]:
    """Each field of an edited row, with its changed words and a few on either side of them."""
    return [(one.field, abridged(one.words, _WORDS_AROUND_A_CHANGE)) for one in edit.marked]


def edit_lines(edit: Edit) -> list[str]:
    return [f"{field}: {_one_line(_with_marks(words))}" for field, words in edit_words(edit)]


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
    return _with_marks(answer.words)


def _with_marks(words: Sequence[MarkedWords]) -> str:
    return "".join(_MARKS[run.mark].format(run.text) for run in words)


def as_lines(diff: Diff, *, unfold: bool = False) -> Iterator[str]:
    yield title(diff)
    for heading, edits in edit_sections(diff):
        yield from ("", heading)
        for edit in edits:
            yield f"  {edit.change:<8} {_one_line(edit_text(edit))}"
            yield from (f"    {line}" for line in edit_lines(edit))
    for section in answer_sections(diff):
        yield from ("", f"{section.heading} ({len(section.answers):,})")
        shown = section.answers[:_SHOWN_WHEN_FOLDED] if section.folded and not unfold else section.answers
        for answer in shown:
            yield f"  {_one_line(answer.prompt)}  ({_one_line(context(answer))})"
            yield f"    {_one_line(marked_text(answer))}"
        if hidden := len(section.answers) - len(shown):
            yield f"  … and {hidden:,} more, which --all lists."
    if moved := diff.labels.moved:
        yield from ("", f"{MOVED} ({len(moved):,})")
        for one in moved if unfold else moved[:_MOVES_SHOWN]:
            yield from (f"  {_one_line(one.prompt)}", f"    {_one_line(move_text(one))}")
        if not unfold and moved[_MOVES_SHOWN:]:
            yield f"  … and {len(moved) - _MOVES_SHOWN:,} more, which --all lists."
    if diff.conflicts:
        yield from ("", f"Conflicts ({len(diff.conflicts):,})")
        yield from (f"  {line}" for one in diff.conflicts for line in one.lines())
    yield from ("", summary(diff))
    if diff.regressions:
        yield from ("Blocks promotion:", *(f"  - {reason}" for reason in blocking(diff)))


def as_json(diff: Diff) -> dict[str, Any]:
    """A diff with a fault is `blocked`, so that no script takes its want of regressions for a pass."""
    document = {"blocked": bool(diff.is_blocked or diff.fault), "counts": _counts(diff), **asdict(diff)}
    document["conflicts"] = [one.model_dump() for one in diff.conflicts]
    fault = document.pop("fault")
    return document | {"error": fault} if fault else document


def _counts(diff: Diff) -> dict[str, int]:
    return {group: sum(answer.times for answer in answers) for group, answers in diff.answers.items()}


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
