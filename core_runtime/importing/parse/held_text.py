"""Takes out of a page the text that is not for its readers: template comments, notes to do, and what is struck out."""

import re
from dataclasses import replace

from core_runtime.importing.parse.grid import SourceRow
from core_runtime.importing.parse.markup import Plain
from core_runtime.importing.records import LeftOut

CODE = (
    r"(?P<code>^[ \t]*```(?:[^`]++|`(?!``))*+```|^[ \t]*~~~(?:[^~]++|~(?!~~))*+~~~"
    r"|``(?:[^`\n]|`(?!`))++``|`[^`\n]++`)"
)
NOT_FOR_READERS = "a directive that is not for every reader"
_DIRECTIVE = r"(?:todo|ifconfig|only(?!\W+(?:html|builder_html|not (?:latex|pdf|epub))(?: or .*)?[ \t]*$))\b"


def _between(start: str, end: str) -> str:
    return rf"{start}(?:(?!{start}|{end})[\s\S])*+{end}"


_RAW = _between(r"\{%-?\s*raw\s*-?%\}", r"\{%-?\s*endraw\s*-?%\}")
_COMMENTS = (
    _between(r"\{%-?\s*comment\b[^{}]*%\}", r"\{%-?\s*endcomment\s*-?%\}"),
    _between(r"\{\{[<%]\s*comment\s*[>%]\}\}", r"\{\{[<%]\s*/\s*comment\s*[>%]\}\}"),
    _between(r"\{#(?![\w:.-]+(?: [^{}#\n]*)?\})", r"#\}"),
    _between(r"\{(?:\{-? ?)?/\*", r"\*/(?: ?-?\})?\}"),
    _between(r"\{\{!--", r"--\}\}"),
    _between("<%#", "%>"),
    r"\{\{![^{}]*\}\}|\{%-?\s*#[^{}]*%\}",
)
_HELD = re.compile(
    rf"(?P<directive>^[ \t]*(?P<fence>`{{3,}}+|~{{3,}}+|:{{3,}}+)[ \t]*"
    rf"(?:(?:\{{|(?<=:)){_DIRECTIVE}|\{{\.content-hidden\s*\}})"
    r"[\s\S]*?(?:^[ \t]*(?P=fence)[ \t]*$|\Z)|^(?:!!!|\?\?\?\+?) todo\b.*(?:\n(?:[ \t]*\n)*+(?: {2}|\t).*)*+)"
    rf"|{CODE}|{_RAW}|(?P<comment>{'|'.join(_COMMENTS)})"
    r"|(?P<struck>(?<!~)~~(?![\s~])(?:[^~\n]|\n(?!\n))++(?<!\s)~~(?!~)|<(?P<tag>del|s|strike)>[^<>]*+</(?P=tag)>)",
    re.MULTILINE | re.IGNORECASE,
)
_MAY_BE_STRUCK = re.compile("~~|</(?:del|s|strike)>", re.IGNORECASE)
_REASONS = {"directive": NOT_FOR_READERS, "comment": "a comment", "struck": "struck out"}


def is_held_directive(name: str, argument: str) -> bool:
    """Whether one of Sphinx's directives is a note to do, or is for some readers or builds other than the web's."""
    return bool(re.match(_DIRECTIVE, f"{name} {argument}", re.IGNORECASE))


def without_held_text(text: str, *, markdown: bool = True) -> tuple[str, list[LeftOut]]:
    """The text, with its lines where they were, and what was taken out. HTML loses only its template comments."""
    left_out = []
    line, counted_to = 1, 0

    def replacement(found: re.Match[str]) -> str:
        nonlocal line, counted_to
        if found.lastgroup not in (_REASONS if markdown else ("comment",)):
            return found[0]
        line, counted_to = line + text.count("\n", counted_to, found.start()), found.start()
        words = found[0].partition(">")[2].rpartition("<")[0] if found["tag"] else found[0]
        left_out.append(LeftOut(line, words, _REASONS[found.lastgroup or ""]))
        return "\n" * found[0].count("\n")

    return _HELD.sub(replacement, text), left_out


def without_struck_text(row: SourceRow) -> tuple[SourceRow, list[LeftOut]]:
    """The same for the cells of a row that hold Markdown or HTML with words struck out."""
    if not any(_MAY_BE_STRUCK.search(cell) for cell in row.cells if not isinstance(cell, Plain)):
        return row, []
    cells, taken = zip(*map(without_held_text, row.cells), strict=True)
    return replace(row, cells=cells), [replace(one, line=row.line) for each in taken for one in each]
