"""Works out how a run of a Word document looks, from its own settings and from every style that bears on it."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from docx.oxml.ns import nsmap, qn

from core_runtime import limits
from core_runtime.importing.parse.document import HIDDEN, STRUCK, RunKind
from core_runtime.text.symbol_fonts import signs_of

_NAMESPACES = {"w": nsmap["w"]}
_TOGGLES = ("b", "strike", "vanish")
_BEHIND_TEXT = ".//wp:anchor[@behindDoc='1' or @behindDoc='true'] | .//w:pict/*[contains(@style, 'z-index:-')]"
_SHADED = {"p": "w:pPr/w:shd", "style": "w:pPr/w:shd", "tc": "w:tcPr/w:shd", "tbl": "w:tblPr/w:shd"}


def name_of(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def child(element: Any, path: str) -> Any:
    return None if element is None else element.find(path, _NAMESPACES)


def setting(element: Any, path: str) -> str | None:
    """The value of the element at a path such as `w:pPr/w:pStyle`, "true" if it has none, or None if it is absent."""
    return None if (found := child(element, path)) is None else str(found.get(qn("w:val"), "true"))


def is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


class Look(NamedTuple):
    """`unread` is the reason to leave the run out, if it has one. `signs` are those of its symbol font.

    Text that `is_faint` has the colour of the paper, so it is seen only if a floating shape lies behind it.
    """

    bold: bool
    kind: RunKind
    unread: str
    signs: dict[int, str] | None
    is_faint: bool


class WordStyles:
    def __init__(self, styles: Any, document: Any) -> None:
        self._styles = {style.get(qn("w:styleId")): style for style in styles.iter(qn("w:style"))}
        usual = (key for key, one in self._styles.items() if is_on(one.get(qn("w:default"))))
        self._usual = next((key for key in usual if self._styles[key].get(qn("w:type")) == "paragraph"), None)
        self._defaults = _stated(child(styles, "w:docDefaults/w:rPrDefault/w:rPr"))
        self._resolved: dict[str | None, dict[str, str]] = {}
        page = child(document, "w:background")
        self._paper = "FFFFFF" if page is None else page.get(qn("w:color"), "")
        self._has_shapes = bool(document.xpath(_BEHIND_TEXT))

    def lineage(self, style_id: str | None) -> Iterator[Any]:
        """A style, and those that it is based on."""
        for _ in range(limits.NESTING):
            if (style := self._styles.get(style_id)) is None:
                return
            yield style
            style_id = setting(style, "w:basedOn")

    def of_paragraph(self, paragraph: Any) -> str | None:
        return setting(paragraph, "w:pPr/w:pStyle") or self._usual

    def settings(self, run: Any, paragraph_style: str | None) -> dict[str, str]:
        own = _stated(child(run, "w:rPr"))
        outer, inner = self._of_style(paragraph_style), self._of_style(own.get("rStyle"))
        # What both a paragraph's and a character's style switch on is off.
        undone = {name: "0" for name in _TOGGLES if is_on(outer.get(name)) and is_on(inner.get(name))}
        return self._defaults | outer | inner | undone | own

    def look(self, run: Any, paragraph: Any, paragraph_style: str | None) -> Look:
        look = self.settings(run, paragraph_style)
        colour, lift = look.get("color", "auto").upper(), _points(look.get("position", "0"))
        ground = "" if colour == "AUTO" else self._ground(look, paragraph).upper()
        on_paper = ground == "PAPER" and colour == self._paper.upper()
        unseen = colour == ground or (on_paper and not self._has_shapes)
        unseen |= is_on(look.get("vanish")) or _points(look.get("sz", "20")) < 2
        struck = is_on(look.get("strike")) or is_on(look.get("dstrike"))
        lift = {"superscript": 9, "subscript": -9}.get(look.get("vertAlign", ""), lift)
        kind: RunKind = "raised" if lift >= 2 else "lowered" if lift <= -1 else "words"
        unread = HIDDEN if unseen else STRUCK if struck else ""
        return Look(is_on(look.get("b")), kind, unread, signs_of(look.get("rFonts", "")), on_paper)

    def _of_style(self, style_id: str | None) -> dict[str, str]:
        if style_id not in self._resolved:
            styles = reversed(list(self.lineage(style_id)))
            self._resolved[style_id] = {k: v for one in styles for k, v in _stated(child(one, "w:rPr")).items()}
        return self._resolved[style_id]

    def _ground(self, look: dict[str, str], paragraph: Any) -> str:
        """The colour behind a run, "paper" if there is none, or "" if that is not known."""
        if (marked := look.get("highlight", "none")) != "none":
            return {"black": "000000", "white": "FFFFFF"}.get(marked, "")
        if look.get("shd"):
            return look["shd"]
        for owner in (paragraph, *self.lineage(self.of_paragraph(paragraph)), *paragraph.iterancestors()):
            if (path := _SHADED.get(name_of(owner))) and (fill := _fill(child(owner, path))):
                return fill
            table_styles = self.lineage(setting(owner, "w:tblPr/w:tblStyle")) if name_of(owner) == "tbl" else ()
            shadings = (shading for style in table_styles for shading in style.iter(qn("w:shd")))
            if name_of(owner) == "txbxContent" or any(map(_fill, shadings)):
                return ""
        return "paper"


def _stated(settings: Any) -> dict[str, str]:
    stated = {}
    for one in () if settings is None else settings:
        if (name := name_of(one)) != "rFonts":
            stated[name] = _fill(one) if name == "shd" else one.get(qn("w:val"), "true")
        elif font := one.get(qn("w:asciiTheme")) or one.get(qn("w:ascii")):
            stated[name] = font
    return stated


def _fill(shading: Any) -> str:
    if shading is None or shading.get(qn("w:val")) == "nil":
        return ""
    if shading.get(qn("w:val"), "clear") != "clear":
        return "a pattern"
    return str(shading.get(qn("w:fill"), "")).replace("auto", "")


def _points(length: str) -> float:
    """A length is in half points, unless it names its unit."""
    found = re.fullmatch(r"(-?\d+(?:\.\d+)?)(pt)?", length)
    return float(found[1]) / (1 if found[2] else 2) if found else math.nan
