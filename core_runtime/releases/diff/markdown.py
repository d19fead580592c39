"""A diff as a pull-request comment. Users' text can make no markup, link or mention. No I/O."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from core_runtime.releases.diff import explain
from core_runtime.releases.diff.compare import ChangedAnswer, Diff
from core_runtime.releases.diff.contents import Edit
from core_runtime.releases.diff.words import MarkedWords, abridged

# GitHub takes 65,536 characters in a comment. The answers and the lists at these sizes stay under that.
_ANSWER_CHARACTERS = 36_000
_SECTION_CHARACTERS = 9000
_LIST_CHARACTERS = 3000
_FAULT_CHARACTERS = 500
_STALE_CHARACTERS = 1000
_WORDS_AROUND_A_CHANGE = 50
_TAGS = {"same": "{}", "removed": "<del>{}</del>", "added": "<ins>{}</ins>"}
# Forges make links of these even when they are escaped, but never inside a code span.
_LINKED = re.compile(r"((?:@|#(?=\d)|://|www\.)[\w@#:/.-]*)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]~|$]|(?<![^\W_])_|_(?![^\W_])")


def as_markdown(diff: Diff, stale: Sequence[str] = ()) -> str:
    """`stale` has a message for each pack that is behind its source."""
    lines = [f"## {as_text(explain.title(diff))}", "", explain.summary(diff)]
    if stale:
        items = (f"- {as_text(message[:_FAULT_CHARACTERS])}" for message in stale)
        lines += ["", "### Stale packs", "", *fitting(items, len(stale), _STALE_CHARACTERS)]
    if faults := diff.fault.splitlines():
        items = (f"- **Fault:** {as_text(fault[:_FAULT_CHARACTERS])}" for fault in faults)
        lines += ["", *fitting(items, len(faults), _LIST_CHARACTERS)]
    if reasons := explain.blocking(diff):
        items = (f"- **Regression:** {as_text(reason)}" for reason in reasons)
        lines += ["", "### Blocks promotion", "", *fitting(items, len(reasons), _LIST_CHARACTERS)]
    if diff.conflicts:
        items = (f"- **{'Blocks' if one.blocks else 'Doubtful'}:** {as_text(one.describe())}" for one in diff.conflicts)
        lines += ["", "### Conflicts", "", *fitting(items, len(diff.conflicts), _LIST_CHARACTERS)]
    for heading, edits in explain.edit_sections(diff):
        # Reworded rows come first and get more room, because their marks may be shown nowhere else.
        reworded = [edit for edit in edits if edit.fields and edit.marked]
        items = (_edit_item(edit) for edit in (*reworded, *(one for one in edits if not (one.fields and one.marked))))
        room = _SECTION_CHARACTERS if reworded else _LIST_CHARACTERS
        lines += ["", f"### {heading}", "", *fitting(items, len(edits), room)]
    sections = explain.answer_sections(diff)
    for section in sections:
        heading = f"{section.heading} ({len(section.answers):,})"
        room = min(_SECTION_CHARACTERS, _ANSWER_CHARACTERS // len(sections))
        listed = fitting(map(_item, section.answers), len(section.answers), room)
        if section.folded:
            lines += ["", f"<details><summary>{heading}</summary>", "", *listed, "", "</details>"]
        else:
            lines += ["", f"### {heading}", "", *listed]
    if moved := diff.labels.moved:
        items = (f"- <b>{as_text(one.prompt)}</b><br><sub>{as_text(explain.move_text(one))}</sub>" for one in moved)
        lines += ["", f"### {explain.MOVED} ({len(moved):,})", "", *fitting(items, len(moved), _LIST_CHARACTERS)]
    return "\n".join(lines)


def _edit_item(edit: Edit) -> str:
    fields = (f"<br>{as_text(field)}: {_tagged(words)}" for field, words in explain.edit_words(edit))
    return f"- {edit.change} {as_text(explain.edit_text(edit))}{''.join(fields)}"


def _tagged(words: Iterable[MarkedWords]) -> str:
    return "".join(_TAGS[run.mark].format(as_text(run.text)) for run in words)


def _item(answer: ChangedAnswer) -> str:
    words = _tagged(abridged(answer.words, _WORDS_AROUND_A_CHANGE))
    # One line, so that no text of a user's can start a block.
    return f"- <b>{as_text(answer.prompt)}</b><br>{words}<br><sub>{as_text(explain.context(answer))}</sub>"


def fitting(items: Iterable[str], count: int, room: int) -> Iterator[str]:
    """As many of `count` items as fit in so many characters, and how many are left."""
    shown, whole = 0, room
    for item in items:
        if len(item) >= whole:
            continue  # It could never fit, and must not keep out the items after it.
        if (room := room - len(item) - 1) < 0:
            break
        shown += 1
        yield item
    if shown < count:
        yield f"- … and {count - shown:,} more, which `core diff --all` lists."


def as_text(text: str) -> str:
    """Users' text on one line, where it makes no markup, link or mention."""
    parts = _LINKED.split(re.sub(r"\s+", " ", text))
    return "".join(
        f"`{part}`" if at % 2 else _MARKUP.sub(_entity, html.escape(part, quote=False)) for at, part in enumerate(parts)
    )


def _entity(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"
