"""Recognises a language by its code or name."""

import re

_NAMES = """
    ar ara arabic, cs ces czech, cy cym welsh, da dan danish, de deu ger german deutsch, el ell greek, en eng english,
    es spa spanish español, fi finnish, fr fra fre french français francais, ga gle irish, he heb hebrew, hi hin hindi,
    hu hun hungarian, it ita italian, ja jp jpn japanese, ko kor korean, la lat latin, nb nob norwegian,
    nl nld dutch, pl pol polish, pt por portuguese, ro ron romanian, ru rus russian, sv swe swedish, sw swa swahili,
    tr tur turkish, uk ukr ukrainian, vi vie vietnamese, zh zho chi chinese
"""
_CODES = {name: names.split()[0] for names in _NAMES.split(",") for name in names.split()}


def language_code(tag: str) -> str:
    """The code without a region: "en" for "en-GB" and "English". An unknown code stands for itself."""
    primary = re.split(r"[-_ ]", tag.strip().lower())[0]
    return _CODES.get(primary, primary)


def is_language(word: str) -> bool:
    return word in _CODES
