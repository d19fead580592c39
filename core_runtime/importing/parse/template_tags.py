"""Replaces the Liquid, Hugo and Jinja tags of a Markdown page with the words that its reader would see."""

import re
from bisect import bisect_right
from collections.abc import Mapping

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.terms import quoted
from core_runtime.importing.parse.document import SourceDocument
from core_runtime.importing.parse.held_text import CODE
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.records import Remark

_TAG = re.compile(
    r"\{%-?\s*raw\s*-?%\}(?P<raw>(?:[^{]++|\{(?!%-?\s*(?:end)?raw\b))*+)\{%-?\s*endraw\s*-?%\}"
    rf"|{CODE}"
    r"""|(?P<target>\]\([ \t]*|\]:[ \t]+|(?:href|src)=["'])?"""
    r"(?P<tag>\{\{[<%](?P<short>[^{}]*)[>%]\}\}|\{%(?P<liquid>(?:[^{}]|\{\{[^{}]*\}\})*)%\}|\{\{(?P<value>[^{}]*)\}\})",
    re.MULTILINE,
)
_CLOSED = re.compile(r"(?:\{%-?\s*end|\{\{[<%]\s*/\s*)([\w-]+)")
_ARGUMENT = re.compile(r"""(?:\b(\w+)\s*[=:]\s*)?(?:"([^"]*)"|'([^']*)')""")
_CONDITIONS = closed("if elif elsif else endif unless endunless case when endcase for endfor")
_NO_WORDS = re.compile(r"include|render|import|extends|assign|set$|image|img|figure|video|youtube|vimeo|toc", re.I)
_SHOWN_KEYS = ("text", "title", "label", "heading", "caption", "summary", "term", "term_id")


def without_tags(text: str, front: Mapping[str, str], document: SourceDocument) -> str:
    """The text, with its lines where they were. What a tag does not show goes to the document's `left_out`."""
    starts = [found.end() for found in re.finditer("\n", text)]
    wrappers = set(_CLOSED.findall(text))

    def replacement(found: re.Match[str]) -> str:
        if found["code"]:
            return re.sub(r"\{%-?\s*(?:end)?raw\s*-?%\}", "", found[0])
        if found["raw"] is not None:
            return found["raw"]
        line, tag = bisect_right(starts, found.start()) + 1, found["tag"]
        if found["target"]:
            # The tag makes an address, which is not known here.
            document.leave_out(line, tag, "a template tag that makes a link's address")
            return f"{found['target']}#"
        words = _value(found["value"], front) if found["value"] is not None else _shown(found, wrappers)
        if words is None:
            document.warnings.append(Remark(line, "", f"{quoted(tidy(tag), 60)} was not expanded"))
            return tag
        document.leave_out(line, tag.replace(words, " ", 1) if words else tag, "a template tag")
        return words + "\n" * (tag.count("\n") - words.count("\n"))

    return _TAG.sub(replacement, text)


def _value(expression: str, front: Mapping[str, str]) -> str | None:
    """None for a variable that is set elsewhere: dropping it would change the sentence."""
    expression = expression.strip("- \t\n")
    if literal := re.fullmatch(r""""([^"]*)"|'([^']*)'""", expression):
        return literal[1] or literal[2] or ""
    if macro := re.fullmatch(r"""\w+\(\s*["']([^"']*)["'](?:\s*,\s*["']([^"']+)["'])?\s*\)""", expression):
        return macro[2] or macro[1]
    return front.get(re.sub(r"^(?:page\.|\.params\.|\.)", "", expression.lower()))


def _shown(found: re.Match[str], wrappers: set[str]) -> str | None:
    """None for a condition or loop, whose branches must not be run together as if all of them held."""
    name, *rest = (found["short"] or found["liquid"] or "").strip("- \t\n").split(None, 1) or [""]
    if name in _CONDITIONS:
        return None
    if name in ("highlight", "endhighlight", "/highlight"):
        return "```"
    arguments = [(key, double or single) for key, double, single in _ARGUMENT.findall("".join(rest))]
    if _NO_WORDS.match(name):
        return ""
    named = [value for wanted in _SHOWN_KEYS for key, value in arguments if key == wanted]
    unnamed = [value for key, value in arguments if not key and (name not in wrappers or " " in value)]
    words = next(iter(named or unnamed[::-1]), "")
    return f"{words} " if words and name in wrappers else words
