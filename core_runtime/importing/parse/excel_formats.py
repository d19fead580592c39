"""Writes a number or a date as a spreadsheet shows it under a code such as `#,##0 "kg"` or `d mmmm yyyy`."""

import datetime
import math
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_LONGEST_CODE = 255
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)
_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)|[Ee][+-]|.', re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)\]")
_TESTS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_DATE_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.|d+|m+|y+|.', re.IGNORECASE)
_BY_LOCALE = re.compile(r"mm-dd-yy$|\[\$-(?:F800|x-sysdate)\]", re.IGNORECASE)
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"


def formatted(value: float, code: str) -> str:
    """The number with its format's rounding, zeros, separators and units. A half rounds away from zero.

    A format that would hide the number, or that no spreadsheet accepts, gives the number itself.
    """
    plain = _general(value)
    if code == "General" or len(code) > _LONGEST_CODE or len(plain) > _LONGEST_CODE or not math.isfinite(value):
        return plain
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    tokens, signed = _section_for(value, sections[:3])
    text = " ".join(_written(Decimal(plain).copy_abs(), tokens).split())
    return ("-" if signed and value < 0 and re.search("[1-9]", text) else "") + text if text else plain


def _general(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.15g}"


def _section_for(value: float, sections: list[list[str]]) -> tuple[list[str], bool]:
    """The section that applies, and whether it needs a minus sign. One meant for negative numbers brings its own."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections]
    if any(conditions):
        for tokens, found in zip(sections, conditions, strict=True):
            if not found or _TESTS[found[1]](value, float(found[2])):
                return tokens, not {"-", "\\-", "(", "\\("} & set(tokens[:3])
        return ["General"], True
    if value < 0 and len(sections) > 1:
        # Colour does not survive in text, so a section that differs only by it needs the sign.
        positive, negative = (list(filter(None, map(_literal, tokens))) for tokens in sections[:2])
        return sections[1], positive == negative
    return sections[2 if value == 0 and len(sections) > 2 else 0], True


def _literal(token: str) -> str:
    """What a token shows: nothing for a colour or padding, and the symbol of a currency."""
    if len(token) == 1:
        return token
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    return {'"': token[1:-1], "\\": token[1], "_": "", "*": ""}.get(token[0], token)


def _written(number: Decimal, tokens: list[str]) -> str:
    number = number.scaleb(2 * tokens.count("%"))
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        shown = _general(int(number) if number == int(number) else float(number))
        return "".join(shown if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    if "/" in tokens[places[0] : places[-1] + 2] and re.search(r"[#?]/[\d?#]", "".join(tokens)):
        return _fraction(number, tokens, places[0])
    mark = next((at for at, token in enumerate(tokens) if token.upper() in ("E+", "E-")), None)
    if mark is None:
        return _decimal(number, tokens)
    whole, _, part = "".join(token for token in tokens[:mark] if token in (*_DIGITS, ".")).partition(".")
    step = max(len(whole), 1)
    power = number.adjusted() // step * step if number else 0
    if _rounded(number.scaleb(-power), len(part)) >= 10**step:
        power += step
    sign = "-" if power < 0 else tokens[mark][1].strip("-")
    exponent = _decimal(Decimal(abs(power)), tokens[mark + 1 :])
    return f"{_decimal(number.scaleb(-power), tokens[:mark])}{tokens[mark][0]}{sign}{exponent}"


def _rounded(number: Decimal, places: int) -> Decimal:
    return _EXACT.quantize(number, Decimal(1).scaleb(-places))


def _decimal(number: Decimal, tokens: list[str]) -> str:
    """Put the digits in their places. A comma between places groups thousands, and one after them divides by 1,000."""
    point = tokens.index(".") if "." in tokens else len(tokens)
    before = [at for at, token in enumerate(tokens[:point]) if token in _DIGITS]
    after = [at for at, token in enumerate(tokens) if token in _DIGITS and at > point]
    shown = list(map(_literal, tokens))
    grouped = False
    for at, token in enumerate(tokens):
        if token == "," and at and (tokens[at - 1] in _DIGITS or (tokens[at - 1] == "," and not shown[at - 1])):
            shown[at] = ""
            if before and at < before[-1]:
                grouped = True
            else:
                number = number.scaleb(-3)
    whole, _, part = f"{_rounded(number, len(after)):f}".partition(".")
    zeros = len("".join(tokens[at] for at in before).lstrip("#?"))
    whole, part = whole.lstrip("0").zfill(zeros), part.rstrip("0")
    digits = [digit + "," * (grouped and at > 0 and at % 3 == 0) for at, digit in enumerate(reversed(whole))]
    for order, at in enumerate(reversed(before)):
        shown[at] = "".join(reversed(digits[order : None if at == before[0] else order + 1]))
    if not before and point < len(tokens):
        shown[point] = f"{whole}."
    for order, at in enumerate(after):
        shown[at] = part[order : order + 1] or tokens[at].strip("#?")
    return "".join(shown)


def _fraction(number: Decimal, tokens: list[str], first: int) -> str:
    """`# ?/?` gives the nearest fraction with so many digits below the line, and `# ?/8` the nearest eighth."""
    slash = tokens.index("/", first)
    end = next((at for at in range(slash + 1, len(tokens)) if tokens[at] not in (*"0123456789#?",)), len(tokens))
    below = "".join(tokens[slash + 1 : end])
    whole = int(number) if any(token not in _DIGITS for token in tokens[first:slash]) else 0
    if below.isdigit() and int(below):
        top, bottom = int(_rounded((number - whole) * int(below), 0)), int(below)
    else:
        top, bottom = Fraction(number - whole).limit_denominator(10 ** max(len(below), 1) - 1).as_integer_ratio()
    text = str(whole + top // bottom) if top % bottom == 0 else f"{whole or ''} {top}/{bottom}".strip()
    return "".join([*map(_literal, tokens[:first]), text, *map(_literal, tokens[end:])])


def formatted_date(date: datetime.date, code: str) -> str:
    """The date as shown, in English. "" if the format has more than a date, or follows the reader's own settings."""
    if _BY_LOCALE.match(code):
        return ""
    month, day = _MONTHS.split()[date.month - 1], _DAYS.split()[date.weekday()]
    parts = {"ddd": day[:3], "dddd": day, "mmm": month[:3], "mmmm": month, "yyyy": str(date.year)}
    parts |= {"d": str(date.day), "m": str(date.month), "dd": f"{date:%d}", "mm": f"{date:%m}", "yy": f"{date:%y}"}
    shown = []
    for token in _DATE_TOKEN.findall(code.partition(";")[0]):
        if token[0].isalpha() and token.isascii() and token.lower() not in parts:
            return ""
        shown.append("" if token[0] == "[" else parts.get(token.lower(), token.strip('"').removeprefix("\\")))
    return "".join(shown).strip()
