"""The signs that symbol fonts draw in place of letters: an "m" set in Symbol is a µ."""

import re
from functools import lru_cache

UNKNOWN = "\N{REPLACEMENT CHARACTER}"
_NAME = re.compile(
    r"(?:\w{6}\+)?(?:itc)?(symbol|standardsym|(?:zapf)?dingbats|wingdings[23]?|webdings|marlett|monotypesorts)"
    r"(?:mt|l|bolsps|itc|regular|regu|bold|italic)*"
)
_SYMBOL = {
    0x21: "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
}
_DINGBATS = {0x25: "☎", 0x33: "✓✔✕✖✗✘", 0x48: "★", 0x6C: "●❍■❏❐❑❒▲▼◆❖", 0xAC: "①②③④⑤⑥⑦⑧⑨⑩", 0xD4: "➔→↔↕"}
_WINGDINGS = {
    0x28: "☎✆✉",
    0x43: "👍👎☜☞",
    0x4A: "☺😐☹",
    0x6C: "●❍■☐☐☐☐⬧⧫◆❖⬥☒",
    0x80: "⓪①②③④⑤⑥⑦⑧⑨⑩",
    0x9E: "·•▪○",
    0xA7: "▪☐",
    0xAB: "★",
    0xD8: "➢",
    0xDF: "←→↑↓",
    0xE7: "←➔",
    0xEF: "⇦⇨⇧⇩",
    0xFB: "✗✓☒☑",
}
_RANGES = {
    **dict.fromkeys(("symbol", "standardsym"), _SYMBOL),
    **dict.fromkeys(("dingbats", "zapfdingbats", "monotypesorts"), _DINGBATS),
    "wingdings": _WINGDINGS,
    "wingdings2": {0x4F: "✗✓☒☑☒☒", 0x97: "•●", 0xA3: "☐"},
    "webdings": {0x61: "✓", 0x63: "☐", 0x72: "✗"},
}


@lru_cache(maxsize=256)
def signs_of(font: str) -> dict[int, str] | None:
    """The known signs of a symbol font by their codes, or None for an ordinary font."""
    if not (name := _NAME.fullmatch(re.sub(r"[ ,-]", "", font.lower()))):
        return None
    ranges = _RANGES.get(name[1], {}).items()
    return {0x20: " "} | {code: sign for first, signs in ranges for code, sign in enumerate(signs, first)}


def as_drawn(text: str, signs: dict[int, str] | None) -> str:
    """Text as its font draws it. Office programs store a symbol's code as it is, or added to U+F000."""
    if signs is None:
        return text if text.isascii() else re.sub("[\uf021-\uf0ff]", UNKNOWN, text)
    return re.sub(
        "[!-\xff\uf020-\uf0ff]",
        lambda code: code[0] if code[0] in signs.values() else signs.get(ord(code[0]) & 0xFF, UNKNOWN),
        text,
    )
