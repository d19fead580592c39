"""Writes a date as a spreadsheet shows it under a format code such as `d mmmm yyyy`."""

import datetime
import re

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.|d+|m+|y+|.', re.IGNORECASE)
_BY_LOCALE = re.compile(r"mm-dd-yy$|\[\$-(?:F800|x-sysdate)\]", re.IGNORECASE)
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def formatted_date(date: datetime.date, code: str) -> str:
    """The date as shown, in English. "" if the format has more than a date, or follows the reader's own settings."""
    if _BY_LOCALE.match(code):
        return ""
    month, day = _MONTHS.split()[date.month - 1], _DAYS.split()[date.weekday()]
    parts = {
        "d": str(date.day),
        "dd": f"{date.day:02}",
        "ddd": day[:3],
        "dddd": day,
        "m": str(date.month),
        "mm": f"{date.month:02}",
        "mmm": month[:3],
        "mmmm": month,
        "yy": f"{date.year % 100:02}",
        "yyyy": str(date.year),
    }
    shown = []
    for token in _TOKEN.findall(code.partition(";")[0]):
        if token[0].isalpha() and token.isascii() and token.lower() not in parts:
            return ""
        shown.append("" if token[0] == "[" else parts.get(token.lower(), token.strip('"').removeprefix("\\")))
    return "".join(shown).strip()
