"""Reads what a paragraph of a Word document shows: its runs, fields, symbols and links."""

import re
from collections.abc import Iterator
from typing import Any

from docx.oxml import parse_xml
from docx.oxml.ns import qn

from core_runtime.importing.parse.document import CHECK_BOX, HIDDEN, IMAGE, Block, Document, TextRun, shown_address
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.word_styles import Look, WordStyles, child, is_on, name_of, setting
from core_runtime.importing.records import grouped
from core_runtime.text.symbol_fonts import UNKNOWN, as_drawn, signs_of

PROMPT = "the prompt of a field that is not filled in"
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNREAD = {"chart": "a chart", "OLEObject": "an embedded object", "control": "an ActiveX control"}
_PLAIN = Look(False, "words", "", None, False)


def all_text(element: Any) -> str:
    spaces, texts = ("p", *_CHARACTERS), ("t", "delText")
    named = ((name_of(one), one) for one in element.iter())
    return "".join(" " if name in spaces else (one.text or "") * (name in texts) for name, one in named)


class WordRuns:
    """Collects the `boxes` that follow a paragraph, each a text box or a diagram's blocks, and numbers the `notes`."""

    def __init__(self, document: Document, styles: WordStyles, links: Any) -> None:
        self._document, self._styles, self.links = document, styles, links
        self.boxes: list[Any] = []
        self.notes: dict[tuple[str, str], str] = {}
        self._fields: list[str] = []  # For each open field: whether its "code", "result" or form "value" is being read.

    def read(self, paragraph: Any, line: int) -> list[TextRun]:
        self._paragraph, self._style, self._line = paragraph, self._styles.of_paragraph(paragraph), line
        self._fields, self._unread = [], list[str]()
        runs = list(self._within(paragraph, _PLAIN))
        for what in dict.fromkeys(self._unread):
            self._document.warn(line, "".join(run.text for run in runs), what)
        # Converters may shift a whole line.
        is_shifted = all(run.kind != "words" for run in runs if run.text.strip())
        return [run._replace(kind="words") if is_shifted and run.kind != "break" else run for run in runs]

    def _within(self, parent: Any, look: Look) -> Iterator[TextRun]:
        leave_out = self._document.leave_out
        for element in parent:
            name = name_of(element)
            if name == "r":
                yield from self._run(element)
            elif name == "t" and self._fields and {"code", "value"} & set(self._fields):
                leave_out(self._line, element.text or "", "the code of a field")
            elif name == "t":
                yield TextRun(as_drawn(element.text or "", look.signs), look.bold, look.kind)
            elif name in _CHARACTERS:
                yield TextRun(_CHARACTERS[name], look.bold, "break" if _CHARACTERS[name] == "\n" else look.kind)
            elif name in ("del", "moveFrom"):
                leave_out(self._line, all_text(element), "a tracked deletion")
            elif name == "sym":
                sign = _sign(int(element.get(qn("w:char"), "0"), 16), element.get(qn("w:font"), ""))
                yield TextRun(sign, look.bold, look.kind)
            elif name in ("footnoteReference", "endnoteReference"):
                key = (name.removesuffix("Reference"), element.get(qn("w:id")))
                yield TextRun(f"[^{self.notes.setdefault(key, str(len(self.notes) + 1))}]", look.bold)
            elif name in ("fldChar", "instrText"):
                shown = self._field(element)
                self._document.restate(self._line, "", shown)
                yield TextRun(shown, look.bold)
            elif name == "sdt" and is_on(setting(element, "w:sdtPr/w:showingPlcHdr")):
                leave_out(self._line, all_text(element), PROMPT)
                yield TextRun("___", look.bold)
            elif name == "hyperlink" and (link := self.links.get(element.get(qn("r:id")))):
                runs = list(self._within(element, look))
                yield from runs
                anchor = element.get(qn("w:anchor"))
                target = f"{link.target_ref}#{anchor}" if anchor else link.target_ref
                if runs and (address := shown_address("".join(run.text for run in runs), target.replace(" ", "%20"))):
                    yield TextRun(f" ({address})", runs[-1].bold)
            elif name == "oMath":
                leave_out(self._line, all_text(element), "an equation")
                self._unread.append("goes with an equation, which was not read")
                self._document.restate(self._line, "", "[equation]")
                yield TextRun("[equation]", look.bold)
            elif name not in ("pPr", "rPr", "Fallback") and not self._is_drawing(name, element):
                yield from self._within(element, look)

    def _run(self, run: Any) -> Iterator[TextRun]:
        look = self._styles.look(run, self._paragraph, self._style)
        if look.unread:
            self._document.leave_out(self._line, all_text(run), look.unread)
            for mark in run.iterfind(qn("w:fldChar")):
                self._field(mark)
            return
        if look.is_faint and all_text(run).strip():
            self._unread.append("has text in the colour of the page, which is seen only if a shape lies behind it")
        yield from self._within(run, look)

    def _is_drawing(self, name: str, element: Any) -> bool:
        """Deal with what stands apart from the paragraph's text."""
        if name == "docPr":
            self._document.leave_out(self._line, element.get("descr", ""), IMAGE)
        elif name in ("anchor", "inline") and any(is_on(one.get("hidden")) for one in element.iterfind("{*}docPr")):
            self._document.leave_out(self._line, all_text(element), HIDDEN)
        elif name == "txbxContent":
            self.boxes.append(element)
        elif name == "relIds":
            data = parse_xml(self.links[element.get(qn("r:dm"))].target_part.blob)
            self.boxes.append(list(_diagram(data, self._line)))
        elif name in _UNREAD:
            self._unread.append(f"goes with {_UNREAD[name]}, which was not read")
        else:
            return False
        return True

    def _field(self, element: Any) -> str:
        """What a field shows that Word does not store as its result."""
        code, mark = element.text or "", element.get(qn("w:fldCharType"))
        if link := re.search(r'HYPERLINK\s+"([^"]+)"', code):
            self._document.leave_out(self._line, shown_address("", link[1]), "the address in a link's field code")
        elif symbol := re.match(r'\s*SYMBOL\s+(\d{1,4})\b(?:.*\\f\s*"([^"]+)")?', code):
            self._fields[-1:] = ["value"]
            return _sign(int(symbol[1]), symbol[2] or "")
        elif re.match(r"\s*EQ\s", code):
            return UNKNOWN
        elif mark == "begin":
            value = _form_value(child(element, "w:ffData"))
            self._fields.append("value" if value else "code")
            return value
        elif mark == "separate" and self._fields[-1:] == ["code"]:
            self._fields[-1] = "result"
        elif mark == "end":
            del self._fields[-1:]
        return ""


def _sign(code: int, font: str) -> str:
    return as_drawn(chr(code), signs_of(font))


def _form_value(form: Any) -> str:
    if (box := child(form, "w:checkBox")) is not None:
        return f" {CHECK_BOX[is_on(setting(box, 'w:checked') or setting(box, 'w:default'))]} "
    if (menu := child(form, "w:ddList")) is not None:
        choices = dict(enumerate(one.get(qn("w:val"), "") for one in menu.iter(qn("w:listEntry"))))
        return str(choices.get(int(setting(menu, "w:result") or setting(menu, "w:default") or 0), UNKNOWN))
    return ""


def _diagram(data: Any, line: int) -> Iterator[Block]:
    """SmartArt, as the nested list that Word shows beside it."""
    points = {point.get("modelId"): tidy(all_text(point)) for point in data.iter("{*}pt")}
    links = [link for link in data.iter("{*}cxn") if link.get("type", "parOf") == "parOf"]
    links.sort(key=lambda link: int(link.get("srcOrd", 0)))
    below = grouped((link.get("srcId"), link.get("destId")) for link in links)
    placed = {link.get("destId") for link in links}
    pending = [(key, 1) for key in sorted(points, key=placed.__contains__)[::-1]]
    while pending:
        key, depth = pending.pop()
        if (text := points.pop(key, None)) is not None:
            yield from [Block("paragraph", line, text, depth=depth, marker="-")] if text else []
            pending += [(one, min(depth + bool(text), 9)) for one in reversed(below.get(key, []))]
