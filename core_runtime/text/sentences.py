"""Cuts text into sentences."""

import re
from collections.abc import Container, Iterable, Iterator

TextSpan = tuple[int, int]

TITLES = "capt|dr|gen|jr|lt|mr|mrs|ms|mt|mx|prof|rev|sen|sgt|sr|st"
# Text that was scraped or pasted often lacks the space after a full stop.
_END = re.compile(r"""(?<![.!?…])[.!?…]++["”’')\]*_]*+(?=\s|$|(?<=[a-z]{2}[.!?])(?:\*?[A-Z][a-z\s]|\d+ ))|\n""")
_STOP = re.compile("[.!?…]")
_TYPED_END = re.compile(r"(?:(?<!\.)\.++|(?<!\?)\?++|(?<=[\w)])!++)(?=\s|$)|[;\n]")
_LEADS_ON = re.compile(rf"\b(?!(?<=\d )ms)(?i:{TITLES}|approx|cf|e\.g|excl|figs?|i\.e|incl|viz|vs)\.\Z")
# The end of a price or a time, as in "£3.20." or "23:00.", is none.
_LIST_NUMBER = re.compile(r"(?:^\s*(?:\d{1,2}\.)*|(?:[>“]|(?<!\d)[.:]|[.:](?=\s)|:(?=\d\.))\s*)\d{1,2}\.\Z")
_INITIAL = re.compile(r"(?<![\w°])[A-Z]\.\Z")
_SHORTENED = re.compile(r"(?:\b(?i:al|ca|co|corp|dept|est|etc|inc|ltd|max|min|spp?|var)|\b[a-zA-Z]\.[a-zA-Z])\.\Z")
# After these, a small letter shows that the sentence goes on: "Assn. members", "Yahoo! mail", "“Why?” he asked".
_MAY_GO_ON = re.compile(r"(?:\b[A-Z]\w{0,3}\.|\.\w\.|\b[b-df-hj-np-tv-xz]+\.|\w [A-Z]\w*!|[!?][\"”’)])\Z")
_BEFORE_A_NUMBER = re.compile(
    r"\b(?:Nos?|Rs|(?i:art|ca|ext|max|min|pp?|sec|tel|vol|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec))\.\Z"
)
_OPENER = re.compile(r"\s+(?:An?|But|For|He|However|If|In|Its?|She|So|The(?:[ny]|[rs]e|refore)?|This|We|Your?),? ")
_WRAPPED = re.compile(r"\n[ \t]*(?:[a-z]{2}|a |\d+ [a-z])")
_LONG_LINE = 60


def sentences_of(text: str) -> Iterator[TextSpan]:
    """Where each sentence or line of a list is. Only white space lies between them."""
    start = 0
    for end in _END.finditer(text):
        if not (_is_wrapped(text, end.start()) if end[0] == "\n" else _goes_on(text, start, end.end(), is_prose=True)):
            yield from _trimmed(text, start, end.end())
            start = end.end()
    yield from _trimmed(text, start, len(text))


def sentences_in(text: str) -> list[str]:
    return [text[start:end] for start, end in sentences_of(text)]


def first_sentence(text: str) -> str:
    """The first sentence of a paragraph, wherever its lines break."""
    if not _STOP.search(text):
        return text.strip()
    return text[slice(*next(sentences_of(text.replace("\n", " ")), (0, 0)))]


def statements_of(prompt: str, names: Container[int] = ()) -> Iterator[TextSpan]:
    """The sentences of a typed argument, without their end marks.

    There a semicolon ends one too, a small letter may open one, and a lone letter may be one, as in "P. So Q".
    So a stop after an initial is an end unless it is among the places in `names`.
    """
    start = 0
    for end in _TYPED_END.finditer(prompt):
        at, said = end.start(), prompt[start : end.start()].strip()
        if end[0] == "\n":
            goes_on = bool(said) and prompt[at + 1 : at + 2].islower()
            goes_on = goes_on and "." in prompt[:start] + prompt[at:].rstrip(". \n")
        else:
            goes_on = at in names or _goes_on(prompt, start, end.end(), is_prose=False)
        if not (goes_on or said.isdecimal()):
            yield from _trimmed(prompt, start, at)
            start = end.end()
    yield from _trimmed(prompt, start, len(prompt))


def marked_text(text: str, spans: Iterable[TextSpan], offset: int = 0) -> str:
    """The text, which begins at `offset`, on one line and with each span in double square brackets."""
    for start, end in sorted(spans, reverse=True):
        text = f"{text[: start - offset]}[[{text[start - offset : end - offset]}]]{text[end - offset :]}"
    return " ".join(text.replace("]] [[", " ").split())


def lies_within(span: TextSpan, others: Iterable[TextSpan]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in others)


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces in place of each match, so that places within it stay the same."""
    return pattern.sub(lambda found: " " * len(found[0]), text)


def _goes_on(text: str, start: int, end: int, *, is_prose: bool) -> bool:
    """Whether the mark before `end` belongs to an abbreviation, a name or a list's number."""
    before, after = text[max(start, end - 14) : end], text[end : end + 4].lstrip(" ")[:1]
    if _LEADS_ON.search(before) or (after.isdigit() and is_prose and _BEFORE_A_NUMBER.search(before)):
        return True
    if after.islower() and (_SHORTENED.search(before) or (is_prose and _MAY_GO_ON.search(before))):
        return True
    if _INITIAL.search(before) and (is_prose or _SHORTENED.search(before)):
        return not _OPENER.match(text, end)
    return is_prose and bool(_LIST_NUMBER.search(before))


def _is_wrapped(text: str, at: int) -> bool:
    line = text[max(at - _LONG_LINE, 0) : at]
    is_full = len(line) == _LONG_LINE and "\n" not in line and not line.rstrip().endswith((":", "|"))
    return is_full and bool(_WRAPPED.match(text, at))


def _trimmed(text: str, start: int, end: int) -> Iterator[TextSpan]:
    piece = text[start:end]
    if stripped := piece.strip():
        start += len(piece) - len(piece.lstrip())
        yield start, start + len(stripped)
