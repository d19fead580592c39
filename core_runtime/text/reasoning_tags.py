"""Tells a model's reasoning from its answer."""

import re

_NAME = r"(?:\w{1,12}:)?(?:think(?:ing)?|thoughts?|reasoning|reflection|scratch_?pad|inner_monologue)"
_TAG = re.compile(
    rf"[<◁]\|?(?:(?P<closes>/|end_(?:of_)?)|begin_of_|start_)?(?P<name>{_NAME})(?: \w+=[^<>\n]{{0,200}})? ?\|?[>▷]"
    r"|(?-i:\[/?THINK\])"
    r"|<\|channel\|?>(?:analysis|thought)|(?P<final><\|channel\|>final<\|message\|>|<channel\|>)",
    re.IGNORECASE,
)


def without_reasoning(text: str) -> str:
    """The text with spaces in place of each block of reasoning, such as `<think>...</think>`, so that offsets hold.

    A block that was never opened starts with the text, since a chat template may hold the opening tag. One that is
    never closed runs to the end. A tag in quotation marks, or standing as a word of a sentence, is only spoken of.
    """
    blocks: list[tuple[int, int]] = []
    opened = None
    for tag in _TAG.finditer(text):
        start, end = tag.span()
        closes = tag["closes"] or tag["final"] or tag[0].startswith("[/")
        if opened:
            if closes and (tag["name"] or "").lower() == (opened["name"] or "").lower():
                blocks.append((opened.start(), end))
                opened = None
        elif not _is_spoken_of(text[max(start - 2, 0) : start], text[end : end + 2]):
            blocks, opened = ([(0, end)], None) if closes else (blocks, tag)
    if opened:
        blocks.append((opened.start(), len(text)))
    pieces, at = [], 0
    for start, end in blocks:
        pieces += [text[at:start], " " * (end - start)]
        at = end
    return "".join(pieces) + text[at:]


def _is_spoken_of(before: str, after: str) -> bool:
    is_quoted = before[-1:] + after[:1] in ("``", '""', "''", "“”")
    return is_quoted or bool(re.fullmatch(r"\w ", before) and re.match(r" [a-z]|[.,]", after))
