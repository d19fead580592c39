"""Works out the numbers that Word shows beside list items and headings, which a file does not store."""

import re
from typing import Any

from docx.oxml.ns import qn

from core_runtime.importing.parse.document import list_label
from core_runtime.importing.parse.word_styles import child, setting
from core_runtime.text.symbol_fonts import UNKNOWN, as_drawn, signs_of

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_WORDS = {
    "cardinalText": "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve",
    "ordinalText": "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth",
}


class WordNumbers:
    """Counts the paragraphs of each list, in the order of the document."""

    def __init__(self, numbering: Any) -> None:
        self._levels: dict[str, dict[int, Any]] = {}
        self._restarts: dict[str, dict[int, int]] = {}
        self._counts: dict[str, dict[int, int]] = {}
        if numbering is None:
            return
        kinds = {kind.get(qn("w:abstractNumId")): kind for kind in numbering.iter(qn("w:abstractNum"))}
        by_style = {setting(kind, "w:styleLink"): kind for kind in kinds.values()}
        shared: dict[str, dict[int, int]] = {}
        for one in numbering.iter(qn("w:num")):
            if (kind := kinds.get(setting(one, "w:abstractNumId"))) is None:
                continue
            kind = by_style.get(setting(kind, "w:numStyleLink") or "", kind)
            key = one.get(qn("w:numId"))
            self._levels[key] = {_level(level): level for level in (*kind.iter(qn("w:lvl")), *one.iter(qn("w:lvl")))}
            starts = {_level(change): setting(change, "w:startOverride") for change in one.iter(qn("w:lvlOverride"))}
            self._restarts[key] = {level: int(start) for level, start in starts.items() if start}
            self._counts[key] = shared.setdefault(kind.get(qn("w:abstractNumId")), {})

    def level_of(self, list_id: str, styles: list[str]) -> int:
        """The level that the list gives to a paragraph of these styles."""
        return next((at for at, one in self._levels.get(list_id, {}).items() if setting(one, "w:pStyle") in styles), 0)

    def next_marker(self, list_id: str, level: int) -> str | None:
        """The next item's bullet or number; "" if it shows none; None if there is no such list."""
        levels = self._levels.get(list_id, {})
        if level not in levels:
            return None
        counts = self._counts[list_id]
        following = counts[level] + 1 if level in counts else int(setting(levels[level], "w:start") or 0)
        counts[level] = self._restarts[list_id].pop(level, following)
        for deeper in [one for one in counts if one > level]:
            if level < int(setting(levels.get(deeper), "w:lvlRestart") or deeper):
                del counts[deeper]
        pattern = (setting(levels[level], "w:lvlText") or "").strip(" ")
        if setting(levels[level], "w:numFmt") == "bullet":
            font = child(levels[level], "w:rPr/w:rFonts")
            sign = as_drawn(pattern, None if font is None else signs_of(font.get(qn("w:ascii"), "")))
            return f"- {sign}" if sign in ("☑", "☒", "✗", "✘") else "-" if pattern else ""

        def number(found: re.Match[str]) -> str:
            at = int(found[1]) - 1
            count = counts.setdefault(at, int(setting(levels.get(at), "w:start") or 1))
            style = "" if setting(levels[level], "w:isLgl") else setting(levels.get(at), "w:numFmt")
            return _label(count, style or "decimal")

        return re.sub(r"%(\d)", number, pattern)


def _label(count: int, style: str) -> str:
    if style in _WORDS and 0 < count < 13:
        return _WORDS[style].split()[count - 1]
    if style == "ordinal":
        return f"{count}{'th' if count // 10 % 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(count % 10, 'th')}"
    if style in _STYLES or style.startswith("decimal"):
        return list_label(count, _STYLES.get(style, "1")).zfill(2 if style == "decimalZero" else 0)
    return "" if style in ("none", "bullet") else UNKNOWN


def _level(element: Any) -> int:
    return int(element.get(qn("w:ilvl"), 0))
