"""Lays out a gloss for an answer: wrapped lines are joined, and lists and long texts keep their lines."""

import re

_ITEM = re.compile(r"(?:[-*+•◦▪–]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)|\d{1,3}\.|[a-z]\.) ")
_ENDED = re.compile(r"[.!?;,][\"”’)]*$")
# Paragraphs of at most this many characters in all read well as one.
_SHORT = 600
# A line shorter than this was not broken to fit a page.
_WRAPPED = 50


def laid_out(gloss: str) -> str:
    """Every word of a gloss, with a line for each list item and a blank line between paragraphs."""
    if "\n" not in gloss:
        return " ".join(gloss.split())
    paragraphs: list[str] = []
    for block in re.split(r"\n\s*\n", gloss.strip()):
        paragraphs.append(_paragraph(block, in_list=bool(paragraphs) and paragraphs[-1].endswith(":")))
    running = " ".join(paragraphs)
    is_prose = "\n" not in running and not any(map(_ITEM.match, paragraphs))
    if is_prose and len(running) <= _SHORT and all(map(_ENDED.search, paragraphs[:-1])):
        return running
    return "\n\n".join(paragraphs)


def opens_with_an_item(text: str) -> bool:
    return bool(_ITEM.match(text))


def _paragraph(block: str, *, in_list: bool) -> str:
    """After a bullet or a colon, a line break is kept unless it falls in the middle of a sentence."""
    parts, previous = [], ""
    for written in block.split("\n"):
        line = " ".join(written.split())
        indent = written[: len(written) - len(written.lstrip())].expandtabs(4)
        if _ITEM.match(line):
            parts.append(f"\n{' ' * len(indent)}{line}")
            in_list = True
        else:
            runs_on = bool(indent) or (len(previous) >= _WRAPPED and line[:1].islower() and previous[-1] != ":")
            parts.append(f"\n{line}" if in_list and not runs_on else f" {line}")
        previous, in_list = line, in_list or line.endswith(":")
    return "".join(parts).lstrip()
