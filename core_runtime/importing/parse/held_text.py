"""Takes out of a page the text that is not for its readers: template comments, notes to do, and what is struck out."""

import re
from typing import Literal

from core_runtime.importing.parse.document import HIDDEN, STRUCK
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
    _between("<%(?:#|--)", "%>"),
    r"\{\{![^{}]*\}\}|\{%-?\s*#[^{}]*%\}",
)
_HELD = re.compile(
    rf"(?P<directive>^[ \t]*(?P<fence>`{{3,}}+|~{{3,}}+|:{{3,}}+)[ \t]*"
    rf"(?:(?:\{{|(?<=:)){_DIRECTIVE}|\{{\.content-hidden\s*\}})"
    r"[\s\S]*?(?:^[ \t]*(?P=fence)[ \t]*$|\Z)|^(?:!!!|\?\?\?\+?) todo\b.*(?:\n(?:[ \t]*\n)*+(?: {2}|\t).*)*+)"
    rf"|{CODE}|{_RAW}|<(?P<verbatim>code|style)\b[^<>]*>(?:[^<]|<(?!/?(?P=verbatim)))*+|(?P<comment>{'|'.join(_COMMENTS)})"
    rf"|(?P<aside>{'(?<![0-9%])%%(?!%)(?:[^%]|%(?!%))++%%'}|{_between('[{]>>', '<<[}]')})"
    r"|\{(?:~~(?P<old>[^{}~]*)~>|\+\+|==)(?P<new>[^{}]*)(?:~~|\+\+|==)\}"
    r"|(?P<struck>\{--[^{}]*--\}|(?<!~)~~(?![\s~])(?:[^~\n]|\n(?!\n))++(?<!\s)~~(?!~)"
    r"|<(?P<tag>del|s|strike|(?:span|p)(?= [^<>]*(?:line-through|(?P<unseen>display: ?none))))(?: [^<>]*)?>"
    r"(?:[^<]|<(?!/?(?P=tag)\b))*+</(?P=tag)>)",
    re.MULTILINE | re.IGNORECASE,
)
_CONSTANT = re.compile(r"\{[%{]-?\s*(?:if|unless)\s+(true|false|nil|none)\s*-?[%}]\}", re.IGNORECASE)
_BRANCH = re.compile(
    rf"{CODE}|{_RAW}|\{{[%{{]-?\s*(?P<word>(?:end)?(?:if|unless|for|case|with)|range|els?e?if|else|end)\b[^{{}}]*\}}\}}?",
    re.MULTILINE,
)
_REASONS = {"directive": NOT_FOR_READERS, "comment": "a comment", "aside": "a comment", "struck": STRUCK}
_TAKEN = {"markdown": set(_REASONS), "html": {"comment"}, "cell": _REASONS.keys() - {"aside"}}


def is_held_directive(name: str, argument: str) -> bool:
    """Whether one of Sphinx's directives is a note to do, or is for some readers or builds other than the web's."""
    return bool(re.match(_DIRECTIVE, f"{name} {argument}", re.IGNORECASE))


def without_held_text(text: str, form: Literal["markdown", "html", "cell"] = "cell") -> tuple[str, list[LeftOut]]:
    """The text, with its lines where they were, and what was taken out. HTML loses only its template comments."""
    left_out, line_at = [], line_finder(text)

    def replacement(found: re.Match[str]) -> str:
        if form != "html" and found["new"] is not None:
            left_out.extend([LeftOut(line_at(found.start()), found["old"], STRUCK)] if found["old"] else [])
            return "\n" * (found["old"] or "").count("\n") + found["new"]
        if (kind := found.lastgroup or "") not in _TAKEN[form]:
            return found[0]
        words = found[0].partition(">")[2].rpartition("<")[0] if found["tag"] else found[0]
        left_out.append(LeftOut(line_at(found.start()), words, HIDDEN if found["unseen"] else _REASONS[kind]))
        return "\n" * found[0].count("\n")

    shown = _HELD.sub(replacement, text)
    return _without_dead_branches(shown, left_out), left_out


def _without_dead_branches(text: str, left_out: list[LeftOut]) -> str:
    """Leave out what stands under `{% if false %}`, or under the `else` of `{% if true %}`."""
    pieces, done, line_at = list[str](), 0, line_finder(text)
    branches: list[bool | None] = []  # For each open condition, whether its branch is shown, if that is known.
    for found in _BRANCH.finditer(text) if _CONSTANT.search(text) else ():
        word, tag, was_dead = (found["word"] or "").lower(), found[0], False in branches
        if word in ("if", "unless", "for", "case", "with", "range"):
            constant = _CONSTANT.fullmatch(tag)
            branches.append(constant and (constant[1].lower() == "true") == (word == "if"))
        elif not word or not branches:
            continue
        known = branches[-1] is not None
        if word.startswith("end"):
            branches.pop()
        elif word.startswith("el") and known:
            if branches[-1] is False and word != "else":
                branches[-1], known, tag = None, False, tag.replace(found["word"], "if", 1)
            else:
                branches[-1] = not branches[-1]
        before = text[done : found.start()]
        if was_dead:
            left_out.append(LeftOut(line_at(done), before, "under a condition that is never met"))
        gone = known or False in branches
        pieces += ("\n" * before.count("\n") if was_dead else before, "\n" * tag.count("\n") if gone else tag)
        done = found.end()
    return "".join((*pieces, text[done:]))
