"""Takes out of a page the text that is not for its readers: template comments, notes to do, and what is struck out."""

import re

from core_runtime.importing.records import LeftOut
from core_runtime.workspace.text_files import line_finder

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
_REASONS = {"directive": NOT_FOR_READERS, "comment": "a comment", "struck": "struck out"}


def is_held_directive(name: str, argument: str) -> bool:
    """Whether one of Sphinx's directives is a note to do, or is for some readers or builds other than the web's."""
    return bool(re.match(_DIRECTIVE, f"{name} {argument}", re.IGNORECASE))


def without_held_text(text: str, *, markdown: bool = True) -> tuple[str, list[LeftOut]]:
    """The text, with its lines where they were, and what was taken out. HTML loses only its template comments."""
    left_out, line_at = [], line_finder(text)

    def replacement(found: re.Match[str]) -> str:
        if found.lastgroup not in (_REASONS if markdown else ("comment",)):
            return found[0]
        words = found[0].partition(">")[2].rpartition("<")[0] if found["tag"] else found[0]
        left_out.append(LeftOut(line_at(found.start()), words, _REASONS[found.lastgroup or ""]))
        return "\n" * found[0].count("\n")

    return _HELD.sub(replacement, text), left_out
