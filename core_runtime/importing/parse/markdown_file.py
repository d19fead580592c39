"""Reads a Markdown page into blocks, by way of HTML."""

import html
import re
import textwrap
from collections.abc import Iterator, Sequence, Set
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.container import container_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.myst_role import myst_role_plugin

from core_runtime import limits
from core_runtime.assistant.english.lexicon import closed
from core_runtime.importing.parse.document import FRONT_MATTER, INCLUDES, Document, keywords_in
from core_runtime.importing.parse.front_matter import open_page
from core_runtime.importing.parse.held_text import CODE, without_held_text
from core_runtime.importing.parse.html_blocks import BLOCK_TAGS
from core_runtime.importing.parse.html_file import add_html
from core_runtime.importing.parse.link_titles import ROLES, LinkTitles
from core_runtime.importing.parse.markup import as_meant, tidy, without_reference_links
from core_runtime.importing.parse.page_parts import END, MARKUP, dedented, part, without_components, without_directives
from core_runtime.importing.parse.template_tags import without_expressions, without_tags
from core_runtime.importing.parse.tree import List, Scalar, Tree, too_deep
from core_runtime.workspace.text_files import line_finder

_HTML_TAGS = BLOCK_TAGS | closed(
    "a abbr audio b big br button cite code col colgroup del dfn em font i iframe img input ins kbd mark path picture "
    "q s samp small source span strike strong sub sup svg time tt u var video wbr x-part label select option textarea"
)
_NEED_NO_END = closed("br hr wbr p li dt dd tr td th x-part")
_URL_KEYS = ("url", "permalink", "canonical_url")
_GLOSSARY = re.compile(r"^(`{3,}|:{3,}) ?\{glossary\}[ \t]*$(.*?)(?:^\1[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
# What site generators add to Markdown, and no plug-in reads.
_EXTENSION = re.compile(
    rf"{CODE}|(?P<tab>(?<!\S)===[+!]{{0,2}} (?=\".*\"[ \t]*$)|^=== (?=\w))|^(?P<colon>:\xa0)|^(?P<about>~ )(?=\W?\d)"
    r"|(?<=> )\[!(?P<alert>[A-Za-z]+)\][+-]?(?P<title> .{0,200}\S$)?"
    r"|(?<![\w=])==(?P<marked>\w[^=\n]*+)(?<!\s)==(?![\w=])|(?<=\w)(?P<power>\^-?\w+)\^(?![\w(^{-])"
    r"|(?P<include>^[ \t]*-+8<-+(?: .*|\n(?:.+\n){0,99}?[ \t]*-+8<-+)|\{![^{}\n]+!\}|!\[\[[^\[\]\n]+\]\]"
    r"|^(?:<<<|!INCLUDE) .*|\[!INCLUDE ?\[[^\[\]]*\]\([^()]*\)\])"
    r"|(?P<silent>[ \t]?\{(?::|[ ]?#|\.(?=\w)|(?<!\{\{) \.(?=[a-z]))[^{}\n]*\}|^\[\[?_?(?:TOC|toc)_?\]\]?$"
    r"|^\*\[.*\]:.*|[ ]\^[a-z0-9]{6}$"
    r"|^(?:import (?:[\w*, ]*(?:\{[^{}]*\}\s*)?from )?['\"]|export (?:(?:const|let|var) \w+ ?=|function \w+\(|\{"
    r"|default (?=function|[A-Z({]))).*(?:\n(?:\n*+[ \t})\]].*|[<`].*))*+"
    r"|^\([\w-]+\)=$|^\[[^\[\]\n]*(?i:\btop)\]\(#[^()\n]*\)[ \t]*$)"
    r"|\[(?P<span>[^\[\]\n]+)\]\{[#.][^{}\n]*\}|\[\[(?:[^\[\]|\n]*\|)?(?P<wiki>[^\W\d][^\[\]|\n]*)\]\](?!\()"
    r"|(?P<no_note>\[\^)(?![^\[\]\s]++\])"  # The plug-in would look for the end of each, to the end of the line.
    r"|(?<=\S)(?P<own_line>[ \t]*+\n)(?=[*_]{0,2}(?:Q|A|Question|Answer) ?\d*[*_]{0,2}:)",
    re.MULTILINE,
)
_WRAPPER = re.compile(
    r"(?P<part>(?:</?x-part\b[^<>]*>[ \t]*)+$)|</?(?:div|details|section)\b[^<>\n]*>[ \t]*\n(?=[^\s<])", re.M
)
_RESPELLED = {"tab": "!!! tab ", "colon": ": ", "about": "\\~ ", "no_note": "[&#94;", "own_line": "  \n"}


def parse(path: Path, titles: LinkTitles | None = None) -> Document:
    document, text, end = open_page(path)
    stated = {key.text.lower(): tidy(value.text) for key, value in document.front.pairs if isinstance(value, Scalar)}
    url_key = next((key for key in _URL_KEYS if stated.get(key)), "")
    document.title, document.url = stated.get("title", ""), stated.get(url_key, "")
    for key, value in document.front.pairs:
        if key.text.lower() in ("keywords", "tags"):
            document.keywords += keywords_in(_texts(value))
        if key.text.lower() not in ("title", url_key) or not isinstance(value, Scalar):
            for written in _texts(value):
                document.leave_out(key.line, written, FRONT_MATTER)
    body, glossaries = _GLOSSARY.subn(_from_glossary, "\n" * text.count("\n", 0, end) + text[end:])
    body, held = without_held_text(without_directives(body, document), "markdown")
    document.left_out += held
    document.declares_glossary = glossaries > 0
    body = _without_extensions(without_tags(without_components(body, document), stated, document), document)
    body = without_expressions(body, document) if path.suffix.lower() == ".mdx" else body
    closed_tags = _NEED_NO_END | set(re.findall(r"</([\w-]+)", body.lower()))
    tokens = _for_html(_parser().parse(dedented(body)), document, closed_tags, titles or LinkTitles([path]))
    add_html(_parser().renderer.render(list(tokens), _parser().options, {}), document)
    return document


def _texts(node: Tree) -> Iterator[str]:
    if isinstance(node, Scalar):
        yield node.text
    else:
        for inner in node.members if isinstance(node, List) else (one for pair in node.pairs for one in pair):
            yield from _texts(inner)


def _from_glossary(directive: re.Match[str]) -> str:
    """The content of MyST's `{glossary}` directive as a definition list, on the same lines."""
    lines, after_term = [], False
    for line in textwrap.dedent(directive[2]).split("\n"):
        if re.match(r":\w+:", line):
            line = ""
        elif line.strip():
            indented = line[0].isspace()
            line = f": {line.lstrip()}" if indented and after_term else line
            after_term = not indented and not line.startswith(": ")
        lines.append(line)
    return "\n".join(lines)


def _without_extensions(text: str, document: Document) -> str:
    """Markdown that the parser knows, on the same lines."""
    line_at = line_finder(text)

    def replacement(found: re.Match[str]) -> str:
        if found["silent"] or found["include"]:
            document.leave_out(line_at(found.start()), found[0], MARKUP if found["silent"] else INCLUDES)
            return "\n" * found[0].count("\n")
        name = found.lastgroup or ""
        if found["alert"]:
            return _label(found["alert"]) + (f"{found['title']}  " if found["title"] else "")
        return _RESPELLED.get(name, found[name])

    return _EXTENSION.sub(replacement, text)


def _label(written: str) -> str:
    """The words that open a box, from its kind and its title."""
    kind, title = re.split(r"[^\w-]|$", written.strip(), maxsplit=1)
    return " ".join(filter(None, (kind and f"{kind.capitalize()}:", title.strip(' "[]'))))


def _for_html(
    tokens: Sequence[Token], document: Document, closed_tags: Set[str], titles: LinkTitles
) -> Iterator[Token]:
    """The tokens, each with its line, and with those of the plug-ins as the HTML that `add_html` reads."""
    for token in tokens:
        line = token.map[0] + 1 if token.map else 1
        if token.level > 2 * limits.NESTING:
            raise too_deep(document.path, line)
        if token.type.startswith("footnote_reference"):
            token.tag, token.attrs = "aside", {"data-note": token.meta["label"]} if token.meta else {}
        elif token.type == "container_box_open" and token.info.lstrip().startswith("{"):
            document.leave_out(line, token.info, MARKUP)
        elif token.type == "html_block":
            is_script = re.search(r"<(?:script|style|svg)\b", token.content)
            content = token.content if is_script else _with_placeholders(token.content, closed_tags)
            token.content = re.sub(r"^\s*<[\w-]+", rf'\g<0> data-line="{line}"', content)
        if token.map and token.nesting >= 0:
            token.attrSet("data-line", line)
        token.block = False  # No line end follows its tag, which would only be parsed and dropped.
        inner = token.children or []
        for at, one in enumerate(inner):
            if one.type == "text":
                one.content = without_reference_links(one.content)
            elif one.type == "link_open" and (label := one.meta.get("label", "")).isdigit():
                one.attrs |= {"data-cites": ""} if inner[at + 1].content == label else {}
            elif one.type == "myst_role" and one.meta["name"] in ROLES and "<" not in one.content:
                one.type, one.content = "text", titles.shown(one.meta["name"], one.content, document, line)
            elif written := _inline_html(one, closed_tags):
                one.type, one.content = "html_inline", written
        if token.type == "fence" and (label := _title_of_code(token.info)):
            opening = part(label, tab="tab=" in token.info or "[" in token.info)
            yield from (Token("html_block", "", 0, content=opening), token, Token("html_block", "", 0, content=END))
        else:
            yield token


def _title_of_code(info: str) -> str:
    found = re.search(
        r"""\b(?:tab|title|filename|caption)=(?:"([^"]*)"|'([^']*)'|([^\s{}]+))| \[([^\W\d][^\[\]]*)\]""", info
    )
    return "".join(found.groups("")) if found else ""


def _inline_html(token: Token, closed_tags: Set[str]) -> str:
    if token.type == "myst_role":
        words = html.escape(re.sub(r"(?<=\S)\s*<[^<>]*>$", "", token.content))
        return f"<sup>{words}</sup>" if token.meta["name"] in ("sup", "superscript") else words
    if token.type == "footnote_ref":
        return f"<a data-cites>[^{html.escape(token.meta['label'])}]</a>"
    if token.type == "hardbreak":
        return "<br data-wrap>"
    return _with_placeholders(token.content, closed_tags) if token.type == "html_inline" else ""


def _with_placeholders(content: str, closed_tags: Set[str]) -> str:
    """A placeholder such as <your name> is text, and so is <time> if nothing closes it."""

    def is_markup(tag: re.Match[str]) -> bool:
        name = tag[1].lower()
        return name in _HTML_TAGS and (name in closed_tags or "=" in tag[0] or tag[0].endswith("/>"))

    return re.sub(r"</?([A-Za-z][\w-]*)[^<>]*>", lambda tag: tag[0] if is_markup(tag) else html.escape(tag[0]), content)


def _before_inline(state: StateCore) -> None:
    """Open each box with its label, on the line of its text if that follows at once, and mend stray emphasis."""
    pending, state.tokens = state.tokens[::-1], []
    while pending:
        state.tokens.append(token := pending.pop())
        if token.type == "inline":
            token.content = as_meant(token.content)
        elif token.type in ("admonition_open", "container_box_open") and token.map and token.info.strip()[:1] != "{":
            if pending[-1].type == "admonition_title_open":
                del pending[-3:]
            kind, _, title = token.info.strip().partition(" ")
            if kind in ("tab", "tabs", "code-group"):
                token.attrSet("part-tab", title.strip(' "'))
            elif pending[-1].type == "paragraph_open" and (pending[-1].map or [0])[0] == token.map[0] + 1:
                label = _label(token.info)
                pending[-2].content = (
                    label + (" " if label.endswith((":", ".", "!", "?")) else "  \n") + pending[-2].content
                )
            elif label := _label(token.info):
                token.attrSet("data-box", "")
                words = Token("inline", "", 0, content=label, children=[])
                state.tokens += (Token("paragraph_open", "p", 1), words, Token("paragraph_close", "p", -1))


def _wrapper(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read on as Markdown below a tag that only wraps it, as MDX does."""
    if not (tag := _WRAPPER.match(state.src, state.bMarks[line] + state.tShift[line])):
        return False
    if silent:
        return bool(tag["part"])
    token, state.line = state.push("html_block", "", 0), line + 1
    token.content, token.map = tag[0], [line, line + 1]
    return True


def _before_a_term(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """End a paragraph at a term, where the plug-in for definition lists would need a blank line."""
    below = line + 1 + (line + 1 < end and state.isEmpty(line + 1))
    if not silent or below >= end or not state.src.startswith(": ", state.bMarks[below] + state.tShift[below]):
        return False
    term = state.getLines(line, line + 1, 0, False).strip()
    return (state.ddIndent < 0 or state.sCount[line] < state.blkIndent) and term[:1] != ":" and term[-1:] != "."


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * limits.NESTING + 4, "store_labels": True})
    parser.use(admon_plugin).use(deflist_plugin).use(myst_role_plugin)
    parser.use(container_plugin, "box", validate=lambda *_: True).use(footnote_plugin, inline=False, move_to_end=False)
    parser.block.ruler.before("paragraph", "term", _before_a_term, {"alt": ["paragraph"]})
    parser.block.ruler.before("html_block", "wrapper", _wrapper, {"alt": ["paragraph", "blockquote"]})
    parser.core.ruler.before("inline", "boxes", _before_inline)
    return parser.enable(["table", "strikethrough"])
