"""The pieces of each text format, found by the plainest means that will do. A reader has accepted the file already."""

import html
import re
from collections.abc import Iterable, Iterator
from xml.parsers import expat

from core_runtime.importing.audit.words import INLINE_TAGS, Piece

_JSON = re.compile(r'"((?:[^"\\\n]|\\.)*+)"(\s*:)?|(//.*|/\*(?s:.*?)(?:\*/|\Z)|true|false|null)|[-\d][\d.eE+-]*')
_TURTLE = re.compile(
    r'"""((?:[^"\\]|\\.|"(?!""(?!")))*+)"""' r"|'''((?:[^'\\]|\\.|'(?!''(?!')))*+)'''"
    r"""|"((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'|<[^<>\s]*>|#[^\n]*|\\.""",
    re.DOTALL,
)  # fmt: skip
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5})|[nrtbfW]|(.))")
_OBO = re.compile(r'^[ \t]*(?:\[\w+\].*|!.*|([\w-]+)[ \t]*:[ \t]*(?:"((?:[^"\\\n]|\\.|\\\n)*+)")?)?((?:\\\n|.)*)', re.M)
_OBO_LINKS = re.compile(r"(?:alt_)?id|is_a|xref|relationship|\w+_of|disjoint_from|replaced_by|consider")
_OBO_REMARK = re.compile(r"(?<!\\)(?:!|\{\s*[\w:/.#-]+\s*=).*")
_FRONT_MATTER = re.compile(
    r'\s*(?:(---|\+\+\+)[ \t]*\n.*?^(?:\1|\.\.\.)|\{ *"[^\n]*\}|\{\s*".*?^\})[ \t]*$', re.DOTALL | re.MULTILINE
)
_KEY = re.compile(
    r'(?:^[ \t-]*|(?<=[{,]) ?(?="))"?[\w.@ -]{1,60}"?(?::(?=\s)|(?<="):| ?=)|^\[.*\]$|(?<!\S)#.*|(?<![\w:/])/[\w/.-]+',
    re.M,
)
_HIDDEN = r"<!--(?s:.*?)(?:-->|\Z)|<(?P<hidden>script|style|title|template)\b(?s:.*?)(?:</(?P=hidden)>|\Z)"
_MARKDOWN = re.compile(
    r"(?<!`)(?P<code>`[^`\n]+`(?<!``))(?!`)"
    r"|^[ \t]*(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n(?P<fenced>(?s:.*?))(?:^[ \t]*(?P=fence)|\Z)|^[ \t]*/{3,} \w+"
    r"|^[ \t]*:::+ ?\{\..*\}"
    r"""|\{\{\s*\w+\(\s*["']?(?P<argument>[^"'(){},]*)["']?\s*\)\s*\}\}"""
    r'|\{\{[^{}]*?\b(?:text|title|caption|alt)="(?P<label>[^"{}]*)"[^{}]*\}\}'
    r"|\{\w+\}`(?P<role>[^`<\n]+)[^`\n]*`"
    r"|\{#-?\s(?:(?!\{#|#\})[\s\S])*+#\}"
    rf"|{_HIDDEN}|\{{\{{[^{{}}]*\}}\}}|\{{[%:#.][^{{}}]*\}}|\{{ [#.][^{{}}]*\}}|\{{/\*[^{{}}]*\}}"
    r"|^ {0,3}\[[^\[\]\n^]+\]:[ \t]*\S+(?:[ \t]+[\"'(].*)?[ \t]*$|\[\^[^\[\]\n]+\]|\[![A-Z]+\]|\[\[[^\[\]|\n]*\|"
    r"|^[ \t>]*(?:```|~~~).*|^[ \t]*(?::::+ ?\{?[\w.-]*|(?:!!!|\?\?\?\+?) \w+|\[\[?_?(?:TOC|toc)_?\]|\([\w-]+\)=$)"
    r"|^import .* from ['\"].*|^[ \t]*:\w+:[ \t]*$|</?[A-Za-z][\w-]*(?:\s[^<>]*=[^<>]*| hidden| open)?/?>"
    r"|(?<=- )\[[ xX]\]|\[\d+\]",
    re.MULTILINE,
)
_DIRECTIVE = re.compile(r"^[ \t]*(`{3,}+)(\{(?!code|source)[a-z](?s:.*?)\n)[ \t]*(?:\1$|\Z)", re.MULTILINE)
_RST = re.compile(
    r"^(?P<margin> *)\.\. (?:(?:index|toctree|image|include|literalinclude|raw|meta|contents|role)::|(?![\w:-]+::|\[))"
    r".*(?:\n+(?P=margin) +\S.*)*"
    r"|^ *\.\. (?:(?:code|sourcecode|highlight|currentmodule|tabularcolumns|figure)[\w-]*::.*|[\w:-]+::|\[[^\]\n]*\])"
    r"|^ +:[\w-]+:(?: .*)?$|(?::[\w.+-]+)+:(?=`)(?:`~[\w.]*\.)?|<[^<>\s][^<>]*>(?=`)|\[[\w#*-]+\]_"
    r"|\|\w[\w -]*\|| : \S+$",
    re.MULTILINE,
)
_RST_LABELS = ("See also", "Added in version", "Changed in version", "Removed in version", "Deprecated since version")
_HTML = re.compile(rf"{_HIDDEN}|<(?!/?(?:{INLINE_TAGS})\b)[a-z/!?][^<>]*>", re.IGNORECASE)
_INLINE = re.compile(rf"</?(?:{INLINE_TAGS})\b[^<>]*>", re.IGNORECASE)
_STATED = re.compile(
    r"""(?:\b(?:alt|title|label|value|datetime|ac:name|filename)=|\bcontent: ?)(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE
)
_TAB = re.compile(
    r"""<(\w+)\s[^<>]*?(?:role=["']?tab\b|_tabbed_\d+_\d+">|tab-?(?:label|link|button)|"linenos")"""
    r"""(?:[^<]|<(?!/\1)){0,500}+</\1>"""
)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
_SETS_APART = re.compile(r"line-through|hidden|display:|vertical-align:|top: ?-|font-size: ?0(?!\.)|\.css\b")
_TICK = Piece(1, "x", is_syntax=True)
_NOUN_FILES = """
    act animal artifact attribute body cognition communication event feeling food group location motive object person
    phenomenon plant possession process quantity relation shape state substance time
"""
"""What WordNet's file numbers stand for."""
_NOTE = Piece(1, "Note", is_syntax=True)
"""Stands for the name of a property such as `skos:scopeNote`, which the pack may give as a label."""


def delimited_pieces(text: str) -> Iterator[Piece]:
    top = text[:20_000].split("\n")[:30]
    mark = re.escape(max("\t,;|", key=lambda mark: sum(mark in line for line in top)))
    for line, found in _numbered(re.finditer(rf'"(?:[^"]|"")*+"|[^{mark}\n]+', text)):
        yield Piece(line, found[0], line == 1 and text.startswith("sep="))


def json_pieces(text: str) -> Iterator[Piece]:
    for line, found in _numbered(_JSON.finditer(text)):
        yield Piece(line, _unescaped(found[1] or found[0]), bool(found[2] or found[3]))


def yaml_pieces(text: str) -> Iterator[Piece]:
    import yaml

    is_key = False
    text = re.sub(r"\A(\s*)```\w*|^```\s*\Z", r"\1", text, flags=re.MULTILINE)  # As pasted from a chat or a wiki.
    for token in yaml.scan(text.replace("\xa0", " "), getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(token, yaml.ScalarToken):
            yield Piece(token.start_mark.line + 1, token.value, is_key or (token.plain and token.value == "null"))
        is_key = isinstance(token, yaml.KeyToken)


def rdf_pieces(text: str) -> Iterator[Piece]:
    """The literals of Turtle, or the text of XML."""
    yield _NOTE
    if re.match(r"\s*<(?:[?!]|[\w:.-]+[\s>])", text):
        yield from xml_pieces(text)
        return
    for line, found in _numbered(_TURTLE.finditer(text)):
        if found.lastindex:
            yield Piece(line, _unescaped(found[found.lastindex]))


def xml_pieces(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    parser = expat.ParserCreate()
    parser.buffer_text, parser.buffer_size, parser.specified_attributes = True, 1 << 20, True

    def start(_: str, attributes: dict[str, str]) -> None:
        pieces.extend(Piece(parser.CurrentLineNumber, value, True) for value in attributes.values())

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: None
    parser.CharacterDataHandler = lambda data: pieces.append(Piece(parser.CurrentLineNumber - data.count("\n"), data))
    parser.Parse(text.lstrip(), True)
    return pieces


def obo_pieces(text: str) -> Iterator[Piece]:
    for line, found in _numbered(_OBO.finditer(text)):
        tag, quotation, rest = found.groups()
        if quotation is not None:
            yield Piece(line, _unescaped(quotation.replace("\\\n", "")))
        elif rest and not _OBO_LINKS.fullmatch(tag or ""):
            yield Piece(line, _unescaped(_OBO_REMARK.sub("", rest.replace("\\\n", ""))))


def wordnet_pieces(text: str) -> Iterator[Piece]:
    yield Piece(1, _NOUN_FILES, True)
    for number, line in enumerate(text.split("\n"), start=1):
        head, _, gloss = line.partition("|")
        if found := re.match(r"\d{8} \d\d n ([0-9a-fA-F]{2}) ", head):
            yield from (Piece(number, word) for word in head.split()[4 : 4 + 2 * int(found[1], 16) : 2])
            yield from (Piece(number, part) for part in gloss.split('; "'))
        else:
            yield Piece(number, line)


def markdown_pieces(text: str) -> Iterator[Piece]:
    front = found[0] if (found := _FRONT_MATTER.match(text)) else ""
    yield _TICK
    yield from _around(_KEY, _unescaped(front))
    body = "\n" * front.count("\n") + text[len(front) :]
    for _ in range(3):  # A directive holds text, and may hold another.
        body = _DIRECTIVE.sub(r":::\2:::", body)
    yield from _around(_MARKDOWN, body)


def rst_pieces(text: str) -> Iterator[Piece]:
    yield from (Piece(1, label, True) for label in _RST_LABELS)
    yield from _around(_RST, text)


def html_pieces(text: str) -> Iterator[Piece]:
    yield _TICK
    yield from (Piece(line, found[found.lastindex or 0], True) for line, found in _numbered(_STATED.finditer(text)))
    text = _CDATA.sub(lambda found: html.escape(found[1]), text) if "<ac:" in text else text
    # Digits that a style may set apart are two numbers, and so are those of 101<sub>2</sub>.
    apart = "s|sub|span|font" if _SETS_APART.search(text) else "s|sub"
    text = re.sub(rf"(?<=\d)(?=</?(?:{apart})\b[^<>]*>(?:<[^<>]*>)*+\d)|(?=<sub\b[^<>]*>\w+ )", " ", text)
    text = _INLINE.sub(lambda tag: "\n" * tag[0].count("\n"), _TAB.sub(r"<template>\g<0></template>", text))
    for piece in _around(_HTML, text):
        if not piece.is_syntax:
            yield piece._replace(text=html.unescape(piece.text)) if "&#" in piece.text else piece
        elif shown := re.match(r"<title[^<>]*>([^<>]*)|<template>((?s:.*))", piece.text, re.IGNORECASE):
            yield Piece(piece.line, re.sub("<[^<>]*>", " ", shown[1] or shown[2] or ""), True)


def _around(syntax: re.Pattern[str], text: str) -> Iterator[Piece]:
    """The lines of a text, with what the pattern matches set apart as syntax, but for a named group that is shown."""
    line, done = 1, 0
    for found in (*syntax.finditer(text), None):
        if found and found.lastgroup == "code":
            continue
        start, end = found.span() if found else (len(text), len(text))
        spans = [(done, start, False), (start, end, True)]
        if found and found.lastgroup in ("argument", "label", "role", "fenced"):
            first, last = found.span(found.lastgroup)
            spans[1:] = [(start, first, True), (first, last, False), (last, end, True)]
        for first, last, is_syntax in spans:
            lines = [text[first:last]] if is_syntax else text[first:last].split("\n")
            yield from (Piece(line + at, part, is_syntax) for at, part in enumerate(lines) if part)
            line += text.count("\n", first, last)
        done = end


def _numbered(matches: Iterable[re.Match[str]]) -> Iterator[tuple[int, re.Match[str]]]:
    line, done = 1, 0
    for found in matches:
        line, done = line + found.string.count("\n", done, found.start()), found.start()
        yield line, found


def _unescaped(text: str) -> str:
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(lambda one: chr(int(code, 16)) if (code := one[1] or one[2]) else one[3] or " ", text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
