"""Removes shortcodes and link references from a Markdown page, without changing its line numbers."""

import re
from bisect import bisect_right
from collections.abc import Callable

from core_runtime.assistant.english.terms import quoted
from core_runtime.importing.records import LeftOut, Remark

_CODE = r"(?P<code>^[ \t]*```(?:[^`]++|`(?!``))*+```|^[ \t]*~~~(?:[^~]++|~(?!~~))*+~~~|``[^`\n]+``|`[^`\n]+`)"
_ESCAPE = re.compile(rf"{_CODE}|\\(?P<mark>[!-/:-@\[-`{{-~])", re.MULTILINE)
_WHOLE_LINES = (
    r"^[ \t]*(?::::.*|(?:!!!|\?\?\?\+?) \w.*|\[\[?_?(?:TOC|toc)_?\]\]?|import .* from ['\"].*|\([\w-]+\)=|\*\[.*\]:.*"
    r"|</?(?:div|details|section|[A-Z]\w*)\b[^<>\n]*>)[ \t]*$|^\[\^[^\[\]\n]+\]:.*(?:\n[ \t]+\S.*)*"
    r"|^[ \t]*\[[^\[\]\n]*(?i:back to top|return to top|\btop)\]\(#[^()\n]*\)[ \t]*$"
)
_SILENT = (
    r"<!--(?:(?!<!--|-->)[\s\S])*+-->|\{%[^{}]*%\}|[ \t]?\{(?::|[ ]?#)[^{}\n]*\}|\[\^[^\[\]\n]+\]"
    r"|!\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])|<a\s+(?:name|id)=[^<>]*>(?:\s*</a>)?|(?<=> )\[![A-Z]+\]"
)
_MARK = re.compile(
    rf"{_CODE}|{_WHOLE_LINES}|\{{\{{(?P<call>[^{{}}]*)\}}\}}|{_SILENT}"
    r"|\[(?P<span>[^\[\]\n]+)\]\{[#.][^{}\n]*\}"
    r"|\[\[(?:[^\[\]|\n]*\|)?(?P<wiki>[^\W\d][^\[\]|\n]*)\]\]|\{(?:term|ref|doc|abbr)\}`(?P<role>[^`<\n]+)[^`\n]*`",
    re.MULTILINE,
)
_LABEL = re.compile(r"^ {0,3}\[([^\[\]\n]+)\]:[ \t]*\S+(?:[ \t]+[\"'(].*)?[ \t]*$", re.MULTILINE)
_REFERENCE = re.compile(rf"{_CODE}|(?<![\w\]])\[(?P<text>[^\[\]]+)\](?:\[(?P<label>[^\[\]]*)\]|(?![(:]))", re.MULTILINE)
_SHOWN = re.compile(r'\b(?:text|term|term_id)="([^"]*)"')
_MACRO = re.compile(r"\s*(\w+)\s*\((.*)\)\s*", re.DOTALL)
_ARGUMENT = re.compile(r""""([^"]*)"|'([^']*)'|([^\s,]+)""")
_LINKING_MACRO = re.compile(r"\w*(?:ref|glossary|element|header|method|status)", re.IGNORECASE)
_KINDS = {"[^": "a footnote", "![": "the description of an image"}
# What may have shown words to a reader: a shortcode, a footnote or the description of an image.
_HAD_WORDS = re.compile(r"\{\{|\{%(?!-?\s*(?:end|raw))|\[\^[^\[\]]+\]:|!\[[^\]]")


def without_shortcodes(text: str) -> tuple[str, list[Remark], list[LeftOut]]:
    """The text, a warning for each shortcode, footnote or image that was not read for certain, and what is left out."""
    # An escaped mark becomes an entity, which no later step takes for markup.
    text = _replaced(_ESCAPE, lambda found: f"&#{ord(found['mark'])};", text)
    starts = [found.end() for found in re.finditer("\n", text)]
    warnings, left_out = [], []

    def displayed(found: re.Match[str]) -> str:
        words = _shown(found)
        macro = _MACRO.fullmatch(found["call"] or "")
        if not words and not found[0].startswith("<!--"):
            kind = next(
                (name for start, name in _KINDS.items() if found[0].startswith(start)), "a site generator's markup"
            )
            left_out.append(LeftOut(bisect_right(starts, found.start()) + 1, found[0], kind))
        guessed = macro and not _LINKING_MACRO.fullmatch(macro[1]) and not macro[1].isupper()
        if guessed or words == found[0] or (not words and _HAD_WORDS.match(found[0])):
            done = (
                "was not expanded"
                if words == found[0]
                else f"was read as {quoted(words, 60)}"
                if words
                else "was left out"
            )
            line = bisect_right(starts, found.start()) + 1
            warnings.append(Remark(line, "", f"{quoted(' '.join(found[0].split()), 60)} {done}"))
        return words

    labels = {label.casefold() for label in _LABEL.findall(text)}

    def linked_text(found: re.Match[str]) -> str:
        label = (found["label"] or found["text"]).casefold()
        undefined_link = found["label"] is not None and any(map(str.isalpha, found["text"]))
        if found["label"] is None and label.isdigit() and label in labels:
            return ""
        return found["text"] if label in labels or undefined_link else found[0]

    return _replaced(_REFERENCE, linked_text, _LABEL.sub("", _replaced(_MARK, displayed, text))), warnings, left_out


def _replaced(pattern: re.Pattern[str], shown: Callable[[re.Match[str]], str], text: str) -> str:
    def replacement(found: re.Match[str]) -> str:
        kept = found["code"] or shown(found)
        return kept + "\n" * (found[0].count("\n") - kept.count("\n"))

    return pattern.sub(replacement, text)


def _shown(found: re.Match[str]) -> str:
    """The words that a shortcode displays, such as the text of a tooltip or wiki link."""
    if (call := found["call"]) is None:
        return (found["wiki"] or found["role"] or found["span"] or "").strip()
    if shown := re.search(r'\btext="([^"]*)"', call) or _SHOWN.search(call):
        return shown[1]
    if macro := _MACRO.fullmatch(call):
        return _macro_text(macro[1], ["".join(parts) for parts in _ARGUMENT.findall(macro[2])], _is_alone(found))
    # A variable stands for words that are not known here. Dropping it would change the sentence.
    return found[0] if re.fullmatch(r"\s*[a-z][\w.]*\s*", call) else ""


def _macro_text(name: str, arguments: list[str], alone: bool) -> str:
    """A link shows its label or its target, and `RFC(9110)` its name too.

    Any other macro keeps its arguments if it is part of a sentence. On a line of its own it is a sidebar or the like.
    """
    if arguments and _LINKING_MACRO.fullmatch(name):
        return "".join(arguments[1:2]) or arguments[0]
    if alone or not arguments:
        return ""
    if name.isupper() or name.lower() == "rfc":
        title, section = [*arguments[1:3], "", ""][:2]
        return ", ".join(filter(None, (f"{name.upper()} {arguments[0]}", section and f"section {section}", title)))
    return " ".join(filter(None, arguments))


def _is_alone(found: re.Match[str]) -> bool:
    """Whether only other shortcodes share the match's line."""
    before = found.string[max(0, found.start() - 200) : found.start()].rpartition("\n")[2].strip()
    after = found.string[found.end() : found.end() + 200].partition("\n")[0].strip()
    return before[-2:] in ("", "}}") and after[:2] in ("", "{{")
