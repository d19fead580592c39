"""Removes shortcodes and link references from a Markdown page, without changing its line numbers."""

import re
from collections.abc import Callable

_CODE = r"(?P<code>^[ \t]*```(?:[^`]++|`(?!``))*+```|`[^`\n]+`)"
_WHOLE_LINES = (
    r"^[ \t]*(?::::.*|(?:!!!|\?\?\?\+?) \w.*|\[\[?_?(?:TOC|toc)_?\]\]?|import .* from ['\"].*|\([\w-]+\)=|\*\[.*\]:.*"
    r"|</?(?:div|details|section|[A-Z]\w*)\b[^<>\n]*>)[ \t]*$|^\[\^[^\[\]\n]+\]:.*(?:\n[ \t]+\S.*)*"
    r"|^[ \t]*\[[^\[\]\n]*(?i:back to top|return to top|\btop)\]\(#[^()\n]*\)[ \t]*$"
)
_SILENT = (
    r"<!--(?:(?!<!--|-->)[\s\S])*+-->|\{/\*[^{}]*\*/\}|\{%[^{}]*%\}|[ \t]?\{(?::|[ ]?#)[^{}\n]*\}|\[\^[^\[\]\n]+\]"
    r"|!\[[^\[\]]*\](?:\([^()]*\)|\[[^\[\]]*\])|<a\s+(?:name|id)=[^<>]*>(?:\s*</a>)?|(?<=> )\[![A-Z]+\]"
)
_MARK = re.compile(
    rf"{_CODE}|{_WHOLE_LINES}|\{{\{{(?P<call>[^{{}}]*)\}}\}}|{_SILENT}"
    r"|\[\[(?:[^\[\]|\n]*\|)?(?P<wiki>[^\W\d][^\[\]|\n]*)\]\]|\{(?:term|ref|doc|abbr)\}`(?P<role>[^`<\n]+)[^`\n]*`",
    re.MULTILINE,
)
_LABEL = re.compile(r"^ {0,3}\[([^\[\]\n]+)\]:[ \t]*\S+(?:[ \t]+[\"'(].*)?[ \t]*$", re.MULTILINE)
_REFERENCE = re.compile(rf"{_CODE}|(?<![\w\]])\[(?P<text>[^\[\]]+)\](?:\[(?P<label>[^\[\]]*)\]|(?![(:]))", re.MULTILINE)
_SHOWN = re.compile(r'\b(?:text|term|term_id)="([^"]*)"')
_MACRO = re.compile(r"""\s*\w+\(\s*["']([^"']*)["'](?:\s*,\s*["']([^"']+)["'])?""")


def without_shortcodes(text: str) -> str:
    labels = {label.casefold() for label in _LABEL.findall(text)}

    def linked_text(found: re.Match[str]) -> str:
        label = (found["label"] or found["text"]).casefold()
        undefined_link = found["label"] is not None and any(map(str.isalpha, found["text"]))
        if found["label"] is None and label.isdigit() and label in labels:
            return ""
        return found["text"] if label in labels or undefined_link else found[0]

    return _replaced(_REFERENCE, linked_text, _LABEL.sub("", _replaced(_MARK, _shown, text)))


def _replaced(pattern: re.Pattern[str], shown: Callable[[re.Match[str]], str], text: str) -> str:
    def replacement(found: re.Match[str]) -> str:
        kept = found["code"] or shown(found)
        return kept + "\n" * (found[0].count("\n") - kept.count("\n"))

    return pattern.sub(replacement, text)


def _shown(found: re.Match[str]) -> str:
    """The words that a shortcode displays, such as the text of a tooltip or wiki link."""
    if (call := found["call"]) is None:
        return (found["wiki"] or found["role"] or "").strip()
    if shown := re.search(r'\btext="([^"]*)"', call) or _SHOWN.search(call):
        return shown[1]
    if macro := _MACRO.match(call):
        return (macro[2] or macro[1]) if re.match(r"\s*\w*(?:ref|glossary|element|header|method)\(", call, re.I) else ""
    # A variable stands for words that are not known here. Dropping it would change the sentence.
    return found[0] if re.fullmatch(r"\s*[a-z][\w.]*\s*", call) else ""
