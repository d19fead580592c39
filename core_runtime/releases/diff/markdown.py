"""A diff as a pull-request comment. Users' text can make no markup, link or mention. No I/O."""

import html
import re
from collections.abc import Iterable, Iterator

from core_runtime.releases.diff import explain
from core_runtime.releases.diff.compare import GROUPS, ChangedAnswer, Diff

# GitHub takes 65,536 characters in a comment. Five groups and five lists at these sizes stay under that.
_GROUP_CHARACTERS = 9000
_LIST_CHARACTERS = 3000
_TAGS = {"same": "{}", "removed": "<del>{}</del>", "added": "<ins>{}</ins>"}
# Forges make links of these even when they are escaped, but never inside a code span.
_LINKED = re.compile(r"((?:@|#(?=\d)|://|www\.)[\w@#:/.-]*)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]~|$]|(?<![^\W_])_|_(?![^\W_])")


def as_markdown(diff: Diff) -> str:
    lines = [f"## {_text(explain.title(diff))}", "", explain.summary(diff)]
    if reasons := explain.blocking(diff):
        items = (f"- **Regression:** {_text(reason)}" for reason in reasons)
        lines += ["", "### Blocks promotion", "", *_fitting(items, len(reasons), _LIST_CHARACTERS)]
    for heading, edits in explain.edit_sections(diff):
        items = (f"- {edit.change} {_text(explain.edit_text(edit))}" for edit in edits)
        lines += ["", f"### {heading}", "", *_fitting(items, len(edits), _LIST_CHARACTERS)]
    for group, answers in diff.answers.items():
        if answers:
            lines += ["", f"### {GROUPS[group]} ({len(answers):,})", ""]
            lines += _fitting(map(_item, answers), len(answers), _GROUP_CHARACTERS)
    return "\n".join(lines)


def _item(answer: ChangedAnswer) -> str:
    words = "".join(_TAGS[run.mark].format(_text(run.text)) for run in answer.words)
    # One line, so that no text of a user's can start a block.
    return f"- <b>{_text(answer.prompt)}</b><br>{words}<br><sub>{_text(explain.context(answer))}</sub>"


def _fitting(items: Iterable[str], count: int, room: int) -> Iterator[str]:
    shown = 0
    for item in items:
        if (room := room - len(item) - 1) < 0:
            break
        shown += 1
        yield item
    if shown < count:
        yield f"- … and {count - shown:,} more, which `core diff` lists."


def _text(text: str) -> str:
    parts = _LINKED.split(re.sub(r"\s+", " ", text))
    return "".join(
        f"`{part}`" if at % 2 else _MARKUP.sub(_entity, html.escape(part, quote=False)) for at, part in enumerate(parts)
    )


def _entity(found: re.Match[str]) -> str:
    return f"&#{ord(found[0])};"
