"""Lists joined by "and" and "or", at any level of the grammar, in every grouping that the text allows."""

from collections.abc import Iterator
from itertools import product

from core_runtime import limits
from core_runtime.assistant.reading.budget import TooLargeError, spend
from core_runtime.assistant.reading.logic.chart import Grammar, Token
from core_runtime.assistant.reading.logic.syntax import Joined, Syntax

GRAMMAR = Grammar()

# A series is its items, and the link between each pair: a connective, after a comma or not, or a comma alone.
Conjunction = tuple[str, bool]
Series = tuple[tuple[Syntax, ...], tuple[Conjunction, ...]]
_MARKED = {"either": "or", "both": "and", "neither": "nor"}


def coordinate(name: str, item: str, *, symbols: bool = False) -> None:
    """Add rules so that `name` parses one `item` or a list of them joined by commas, "and" or "or".

    An `item` may itself be a list that opens with "either", "both" or "neither". `symbols` also allows "&" and "∨".
    """
    series, connectives = f"{name}_series", "and|but|or|nor" + "|&|∨" * symbols
    GRAMMAR.rule(series, f"<{item}>")(lambda one: [((one,), ())])
    GRAMMAR.rule(series, f"<{item}> , <{series}>")(lambda one, rest: [_prepend(one, ("", True), rest)])
    for comma in (False, True):
        GRAMMAR.rule(series, f"<{item}> {',' * comma} @{connectives} <{series}>")(
            lambda one, link, rest, comma=comma: [_prepend(one, (link.word.replace("but", "and"), comma), rest)]
        )
    GRAMMAR.rule(name, f"<{series}>")(_plain)
    if symbols or name == "complements":
        GRAMMAR.rule(name, f"<{series}> [,] but not both", f"<{series}> ( but not both )")(_exclusive)
    GRAMMAR.rule(item, f"@either|both|neither <{series}>")(_marked)


def _prepend(one: Syntax, link: Conjunction, rest: Series) -> Series:
    spend(1 + len(rest[0]) // 8)
    return (one, *rest[0]), (link, *rest[1])


def _plain(series: Series) -> Iterator[Syntax]:
    if not any(connective == "nor" for connective, _ in series[1]):
        yield from _groupings(*series)


def _exclusive(series: Series) -> Iterator[Syntax]:
    for tree in _plain(series):
        if isinstance(tree, Joined) and tree.connective in ("or", "either") and len(tree.items) == 2:
            yield Joined("one of", tree.items)


def _marked(marker: Token, series: Series) -> Iterator[Syntax]:
    for tree in _groupings(*series) if series[1] else ():
        if not isinstance(tree, Joined) or any(
            isinstance(one, Joined) and one.connective == "nor" for one in tree.items
        ):
            continue
        if tree.connective == _MARKED[marker.word]:
            yield Joined(marker.word, tree.items)


def _groupings(items: tuple[Syntax, ...], links: tuple[Conjunction, ...]) -> Iterator[Syntax]:
    if not links:
        yield items[0]
        return
    spend(len(links) // 4)
    connectives = {connective for connective, _ in links if connective}
    if not links[-1][0]:
        return
    if len(connectives) == 1:
        yield Joined(links[-1][0], items)
        return
    if len(links) > limits.MIXED_CONNECTIVES:
        raise TooLargeError(f"{limits.MIXED_CONNECTIVES} links in a list that mixes “and” with “or”")
    spend(10 * len(links))
    # Where a comma sets one connective off, that one is the main one.
    set_off = [at for at, (connective, comma) in enumerate(links) if comma and connective]
    for at in set_off or [at for at, (connective, _) in enumerate(links) if connective]:
        halves = _groupings(items[: at + 1], links[:at]), _groupings(items[at + 1 :], links[at + 1 :])
        yield from (Joined(links[at][0], pair) for pair in product(*halves))
