"""Replaces the Liquid, Hugo and Jinja tags, macros and MDX expressions of a page with the words that they show."""

import html
import re
from collections.abc import Mapping

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.terms import quoted
from core_runtime.importing.parse.document import HIDDEN, WORDLESS_TAG, Document
from core_runtime.importing.parse.held_text import CODE
from core_runtime.importing.parse.page_parts import BRACED, END, IS_TAB, SHOWN_KEYS, part
from core_runtime.workspace.text_files import line_finder

_TAG = re.compile(
    r"\{%-?\s*raw\s*-?%\}(?P<raw>(?:[^{]++|\{(?!%-?\s*(?:end)?raw\b))*+)\{%-?\s*endraw\s*-?%\}"
    rf"|{CODE}"
    r"""|(?P<target>\]\([ \t]*|\]:[ \t]+|(?:href|src)=["'])?"""
    r"(?P<tag>\{\{[<%](?P<short>[^{}]*)[>%]\}\}|\{%(?P<liquid>(?:[^{}]|\{\{[^{}]*\}\})*)%\}|\{\{(?P<value>[^{}]*)\}\})",
    re.MULTILINE,
)
_CLOSED = re.compile(r"(?:\{%-?\s*end|\{\{[<%]\s*/\s*)([\w-]+)")
_TAB = re.compile(r"\{(?:%-?|\{[<%])\s*(end|/\s*)?([\w-]+)(.*?)-?[>%]\}", re.DOTALL)
_ARGUMENT = re.compile(r"""(?:\b(\w+)\s*[=:]\s*)?(?:"([^"]*)"|'([^']*)')""")
_MACRO = re.compile(r"\s*(\w+)\s*\((.*)\)\s*", re.DOTALL)
_MACRO_ARGUMENT = re.compile(r""""([^"]*)"|'([^']*)'|([^\s,]+)""")
_LINKING_MACRO = re.compile(r"\w*(?:ref|glossary|element|header|method|status)", re.IGNORECASE)
_CONDITIONS = closed("if elif elsif else endif unless endunless case when endcase for endfor")
_NO_WORDS = re.compile(r"include|render|import|extends|assign|set$|image|img|figure|video|youtube|vimeo|toc", re.I)
_FOLDS = closed("details expand collapse accordion spoiler")
_NOT_JS = rf"{CODE}|\$\$[^$]*+\$\$|\$[^$\s{{][^$\n]*(?<=\S)\$|\\.|<\w[^<>]*>|(?=\{{[{{%]){BRACED}"
_EXPRESSION = re.compile(rf"{_NOT_JS}|(?P<js>{BRACED})", re.MULTILINE)


def without_expressions(text: str, document: Document) -> str:
    line_at = line_finder(text)
    return _EXPRESSION.sub(lambda js: _expression(js[0], line_at(js.start()), document) if js["js"] else js[0], text)


def without_tags(text: str, front: Mapping[str, str], document: Document) -> str:
    """The text, with its lines where they were. What a tag does not show goes to the document's `left_out`."""
    line_at = line_finder(text)
    wrappers = set(_CLOSED.findall(text))

    def replacement(found: re.Match[str]) -> str:
        if found["code"]:
            return re.sub(r"\{%-?\s*(?:end)?raw\s*-?%\}", "", found[0])
        if found["raw"] is not None:
            return found["raw"]
        line, tag = line_at(found.start()), found["tag"]
        if found["target"]:
            # The tag makes an address, which is not known here.
            document.leave_out(line, tag, "a template tag that makes a link's address")
            return f"{found['target']}#"
        if (tab := _TAB.match(tag)) and tab[2] in wrappers and (tab[2] in _FOLDS or IS_TAB.fullmatch(tab[2])):
            return (END if tab[1] else part(_tab_label(tab[3]), tab=tab[2] not in _FOLDS)) + "\n" * tag.count("\n")
        words = _shown(found, wrappers, front)
        if words is None:
            document.warn(line, tag, "was not expanded")
            return tag
        macro = _MACRO.fullmatch(found["value"] or "")
        if words and macro and not _LINKING_MACRO.fullmatch(macro[1]) and not macro[1].isupper():
            document.warn(line, tag, f"was read as {quoted(words, 60)}")
        reason = "a template tag" if words or _CLOSED.match(tag) else WORDLESS_TAG
        document.leave_out(line, tag.replace(words, " ", 1) if words else tag, reason)
        return words + "\n" * (tag.count("\n") - words.count("\n"))

    return _TAG.sub(replacement, text)


def _expression(written: str, line: int, document: Document) -> str:
    """MDX's `{...}` shows a literal, and nothing after `false &&`. Any other stays as written, and is reported."""
    if literal := re.fullmatch(r"""\{\s*(?:(["'`])((?:(?!\1|\$\{)[^\\])*)\1|(-?\d+(?:\.\d*[1-9])?))\s*\}""", written):
        return html.escape(literal[2] or literal[3] or "")
    if re.fullmatch(r"(?s)\{\s*(?:false|null)\s*(?:&&(?:(?!\|\||\s\?\s).)*)?\}", written):
        document.leave_out(line, written, HIDDEN)
        return "\n" * written.count("\n")
    document.warn(line, written, "was not expanded")
    return re.sub(r"[<*_]", lambda sign: f"&#{ord(sign[0])};", written)


def _tab_label(written: str) -> str:
    """Jekyll's tabs name their group first, and need no quotation marks."""
    arguments = {key.lower(): double or single for key, double, single in _ARGUMENT.findall(written)[::-1]}
    stated = (arguments[key] for key in (*SHOWN_KEYS, "name", "tabname", "") if key in arguments)
    return next(stated, "".join(written.split(None, 1)[-1:]))


def _value(expression: str, front: Mapping[str, str], *, alone: bool) -> str | None:
    """None for a variable that is set elsewhere: dropping it would change the sentence."""
    expression = expression.strip("- \t\n")
    if literal := re.fullmatch(r""""([^"]*)"|'([^']*)'""", expression):
        return literal[1] or literal[2] or ""
    if macro := _MACRO.fullmatch(expression):
        return _macro_text(macro[1], ["".join(parts) for parts in _MACRO_ARGUMENT.findall(macro[2])], alone)
    sidebar = "" if alone and re.fullmatch(r"[A-Z]\w*|#\w*include .*", expression) else None
    return front.get(re.sub(r"^(?:page\.|\.params\.|\.)", "", expression.lower()), sidebar)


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


def _shown(found: re.Match[str], wrappers: set[str], front: Mapping[str, str]) -> str | None:
    """None for a condition or loop, whose branches must not be run together as if all of them held."""
    if found["value"] is not None:
        return _value(found["value"], front, alone=_is_alone(found))
    name, *rest = (found["short"] or found["liquid"] or "").strip("- \t\n").split(None, 1) or [""]
    if name in _CONDITIONS:
        return None
    if name in ("highlight", "endhighlight", "/highlight"):
        return "```"
    arguments = [(key, double or single) for key, double, single in _ARGUMENT.findall("".join(rest))]
    if name == "param":
        return front.get("".join(rest).strip("\"' ").lower())
    if _NO_WORDS.match(name):
        return ""
    named = [value for wanted in SHOWN_KEYS for key, value in arguments if key == wanted]
    unnamed = [value for key, value in arguments if not key and (name not in wrappers or " " in value)]
    words = next(iter(named or unnamed[::-1]), "")
    return f"{words}{':' * words[-1].isalnum()} " if words and name in wrappers else words
