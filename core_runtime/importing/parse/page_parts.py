"""Respells the tabs, boxes and components of site generators as one element, `<x-part>`, on the same lines."""

import html
import re
from collections.abc import Mapping

from core_runtime.importing.parse.document import INCLUDES, WORDLESS_TAG, Document
from core_runtime.importing.parse.held_text import CODE, is_held_directive
from core_runtime.workspace.text_files import line_finder

END = "</x-part>"
MARKUP = "a site generator's markup"
SHOWN_KEYS = ("text", "title", "label", "header", "heading", "caption", "summary", "term", "term_id")
IS_TAB = re.compile(r"(?:\w+[-.]?)?tab(?:s\.tab|-?item|-?panel)?", re.IGNORECASE)
_FENCE = re.compile(r"([ \t]*)(`{3,}|~{3,}|:{3,}|/{3,})[ \t]*(?:\{([a-z][\w:-]*)\}|(?<=/ )(\w+)[ |]*)?(.*)")
_OPTION = re.compile(r"[ \t]*:[\w-]+:(?: .*)?| {4}\w+: \S+")
_BOXES = re.compile(r"note|tip|hint|warning|caution|danger|error|attention|important|seealso|deprecated|version\w+")
_TITLED = re.compile(r"admonition|dropdown|details|topic|sidebar|margin|toggle|[\w-]*card|(?:list-)?table|rubric")
_UNTITLED = re.compile(r"tabs|tab-set|grid(?:-item)?|container|div|epigraph|only|figure|card-carousel")
_NO_TEXT = re.compile(r"\w*include|toctree|image|contents|index|raw")
BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}"
_COMPONENT = re.compile(
    rf"""{CODE}|<(?P<ends>/?)(?P<name>[A-Za-z][\w.]*+)(?P<stated>(?:\s(?:[^<>"'{{}}]|"[^"]*+"|'[^']*+'|{BRACED})*+)?/?)>""",
    re.MULTILINE,
)
_STATED = re.compile(r"""\b(\w+)\s*[=:]\s*\{?(?:"([^"]*)"|'([^']*)'|`([^`]*)`)""")


def part(label: str, *, tab: bool = False) -> str:
    return f'<x-part part-{"tab" if tab else "label"}="{html.escape(" ".join(label.split()))}">'


def stated_in(text: str) -> dict[str, str]:
    return {key.lower(): "".join(quoted) for key, *quoted in _STATED.findall(text)}


def dedented(text: str) -> str:
    """The text with the content of each part at the margin of its tag, so that it is not taken for code."""
    lines = text.split("\n")
    shifts, margin = [0], None
    for at, line in enumerate(lines if END in text else ()):
        if words := line.lstrip(" "):
            indent, opened = len(line) - len(words), line.count("<x-part") - line.count(END)
            if margin is not None:
                shifts[-1], margin = max(indent - margin, shifts[-1]), None
            shift = shifts[-2] if words.startswith(END) and len(shifts) > 1 else shifts[-1]
            lines[at] = line[min(shift, indent) :]
            if opened > 0:
                shifts, margin = shifts + shifts[-1:] * opened, max(indent - shift, 0)
            elif opened:
                del shifts[max(opened + len(shifts), 1) :]
    return "\n".join(lines)


def without_directives(text: str, document: Document) -> str:
    """The text with the content of each of MyST's directives and MkDocs' blocks as Markdown, unless it is code."""
    lines, in_options, start = text.split("\n"), False, 0
    is_myst = "\n% " in text and re.search(r"(?:```|:::)\{[a-z]{3}|\{\w+\}`|\)=\n", text)
    fences: list[tuple[str, str]] = []  # Each that is open, and what it holds: "text", "code", "nothing" or "".
    for at, line in enumerate(lines):
        opened, holds = fences[-1] if fences else ("", "")
        fence = _FENCE.fullmatch(line)
        in_options = in_options and bool(_OPTION.fullmatch(line)) and (opened[0] == "/" or line.lstrip()[0] == ":")
        if fence and opened and fence[2].startswith(opened) and line.strip() == fence[2]:
            fences.pop()
            lines[at] = {"text": fence[1] + END, "nothing": ""}.get(holds, line)
        elif in_options and holds == "code" and ":caption: " in line:
            document.leave_out(at + 1, ":caption:", MARKUP)
            lines[start], lines[at] = line.replace(":caption: ", ""), lines[start]
        elif in_options or holds == "nothing" or (is_myst and holds != "code" and line.startswith("% ")):
            document.leave_out(at + 1, line, MARKUP)
            lines[at] = ""
        elif (
            fence and holds != "code" and "`" not in fence[5][-1:] * (not fence[3]) and (fence[4] or fence[2][0] != "/")
        ):
            indent, mark, name, argument = fence[1], fence[2], fence[3] or fence[4] or "", fence[5].strip()
            if callout := re.match(r"\{\.callout-(\w+)", argument):
                name, argument = callout[1], stated_in(argument).get("title", "")
            holds = "" if mark[0] == ":" else "code"
            if _NO_TEXT.fullmatch(name):
                document.leave_out(at + 1, line, INCLUDES if "include" in name else MARKUP)
                holds, lines[at] = "nothing", ""
            elif not is_held_directive(name, argument) and (opening := _opening(name, argument, code=holds == "code")):
                holds, lines[at] = "text", indent + opening
            in_options, start = bool(name), at
            fences.append((mark, holds))
    return "\n".join(lines)


def _opening(name: str, argument: str, *, code: bool) -> str:
    """Nothing for a directive that may hold code."""
    argument = re.sub(r"\{\w+\}`[^`]*`|[`*]", "", argument)
    if _BOXES.fullmatch(name):
        return part(f"{name.capitalize()}: {argument}")
    if _UNTITLED.fullmatch(name):
        return part("")
    is_tab = bool(IS_TAB.fullmatch(name)) and name != "code-tab"
    return part(argument, tab=is_tab) if is_tab or _TITLED.fullmatch(name) or (name and not code) else ""


def without_components(text: str, document: Document) -> str:
    """The text with the words that each of MDX's components shows. A tag that is never closed is not one."""
    line_at, closed = line_finder(text), set(re.findall(r"</([\w.]+)>", text))
    tabs: dict[str, str] = {}  # Docusaurus may list the labels ahead, each with the value of its tab.

    def replacement(found: re.Match[str]) -> str:
        name, stated = found["name"], found["stated"] or ""
        if not name or not (name in closed or stated.endswith("/")):
            return found[0]
        if name.islower() or name.isupper():
            return re.sub(rf"\s([\w-]+)=(?!\{{\{{ ?[\w.]+ ?\}})({BRACED})", _as_attribute, found[0])
        if found["ends"]:
            return END
        listed = map(stated_in, re.findall(r"\{[^{}]*\}", stated))
        tabs.update((one["value"], one["label"]) for one in listed if one.keys() >= {"value", "label"})
        keys, below = stated_in(re.sub(r"=\{\s*[\[{(<](?s:.*)\}", "", stated)), "\n" * stated.count("\n")
        words = " ".join(keys[key] for key in (*SHOWN_KEYS, "description") if key in keys)
        before = text[text.rfind("\n", max(found.start() - 200, 0), found.start()) + 1 : found.start()]
        if not stated.endswith("/"):
            label = _label(name, keys, words, tabs)
            return (
                "<x-part>" + label + " " * bool(label)
                if before.strip() and before[-1] != ">"
                else part(label, tab=bool(IS_TAB.fullmatch(name)))
            ) + below
        if not words and before.strip() and not re.search("icon|image", name, re.IGNORECASE):
            document.warn(line_at(found.start()), found[0], "was not expanded")
            return html.escape(found[0])
        document.leave_out(line_at(found.start()), "" if words else found[0], WORDLESS_TAG)
        return html.escape(words) + below

    return _COMPONENT.sub(replacement, text)


def _as_attribute(braced: re.Match[str]) -> str:
    """Of the attributes that are given as JavaScript, a style and a span bear on the text."""
    css = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", re.sub(r"""[{}"'`\n]""", "", braced[2])).replace(",", ";")
    return f' {braced[1]}="{css}"' * (braced[1] in ("style", "colSpan", "rowSpan")) + "\n" * braced[0].count("\n")


def _label(name: str, keys: Mapping[str, str], words: str, tabs: Mapping[str, str]) -> str:
    if IS_TAB.fullmatch(name):
        return words or keys.get("name") or tabs.get(value := keys.get("value", ""), value)
    kind = keys.get("type", name).lower()
    return f"{kind.capitalize()}: {words}".strip() if _BOXES.fullmatch(kind) else words
