"""A memoising parser that finds every parse of a grammar without left recursion.

A word may have several classes at once, and a rule's action may reject a parse for agreement or yield several, which
a parser generator's one-tag lexer and bare trees would not allow.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, product
from operator import or_
from typing import Any, NamedTuple, TypeVar

_MOST_PARSES = 40_000


class Token(NamedTuple):
    """`classes` holds the word itself in lower case, and its word classes in capitals."""

    text: str
    word: str
    start: int
    end: int
    classes: frozenset[str]


class TooManyParsesError(Exception):
    """The sentence can be divided in more ways than are worth weighing."""


Action = Callable[..., Iterable[Any]]
ActionT = TypeVar("ActionT", bound=Action)


@dataclass(frozen=True, slots=True)
class _Item:
    symbol: str | None
    classes: frozenset[str]
    passed: bool


_Rule = tuple[tuple[_Item, ...], Action]


class Grammar:
    """In a rule, `<x>` is a phrase, `X` a word class, `a|b` a choice of words, and `[...]` optional.

    An action gets the value of each phrase, and the token of each word class and of each word marked with `@`.
    """

    def __init__(self) -> None:
        self._rules: dict[str, list[_Rule]] = {}
        self._named: frozenset[str] = frozenset()
        self._first = cache(self._find_first)
        self._viable = lru_cache(maxsize=50_000)(self._find_viable)

    def rule(self, symbol: str, *patterns: str) -> Callable[[ActionT], ActionT]:
        def register(action: ActionT) -> ActionT:
            for pattern in patterns:
                choices = [[_item(part.strip("[]"))] + [None] * part.startswith("[") for part in pattern.split()]
                self._named |= {
                    word for choice in choices if choice[0] for word in choice[0].classes if not word.isupper()
                }
                for items in product(*choices):
                    self._rules.setdefault(symbol, []).append((tuple(filter(None, items)), action))
            return action

        return register

    def parse(self, symbol: str, tokens: Sequence[Token]) -> tuple[list[Any], int]:
        """Each value that spans all the tokens, and how many tokens the furthest attempt took."""
        memo: dict[tuple[str, int], list[tuple[int, Any]]] = {}
        furthest = work = 0
        # A rule is tried only if its first item fits the token at hand and its words are all still to come.
        ahead: list[frozenset[str]] = [*accumulate((token.classes & self._named for token in reversed(tokens)), or_)][
            ::-1
        ]
        size, viable = len(tokens), self._viable

        def phrase(name: str, start: int) -> list[tuple[int, Any]]:
            nonlocal furthest, work
            if (found := memo.get((name, start))) is not None:
                return found
            found = memo[name, start] = []
            for items, action in viable(name, tokens[start].classes, ahead[start]):
                partial: list[tuple[int, tuple[Any, ...]]] = [(start, ())]
                for item in items:
                    if item.symbol:
                        partial = [
                            (end, (*got, value))
                            for at, got in partial
                            if at < size
                            for end, value in phrase(item.symbol, at)
                        ]
                    else:
                        partial = [
                            (at + 1, (*got, tokens[at]) if item.passed else got)
                            for at, got in partial
                            if at < size and not item.classes.isdisjoint(tokens[at].classes)
                        ]
                    if not partial:
                        break
                    furthest, work = max(furthest, partial[-1][0]), work + len(partial)
                    if work > 10 * _MOST_PARSES or len(partial) > _MOST_PARSES:
                        raise TooManyParsesError
                found += [(end, value) for end, got in partial for value in action(*got)]
            return found

        whole = [value for end, value in (phrase(symbol, 0) if tokens else ()) if end == size]
        return list(dict.fromkeys(whole)) if whole[1:] else whole, furthest

    def _find_first(self, item: _Item) -> frozenset[str]:
        if not item.symbol:
            return item.classes
        return frozenset().union(*(self._first(items[0]) for items, _ in self._rules[item.symbol]))

    def _find_viable(self, symbol: str, classes: frozenset[str], ahead: frozenset[str]) -> list[_Rule]:
        return [
            (items, action)
            for items, action in self._rules[symbol]
            if not classes.isdisjoint(self._first(items[0]))
            and all(item.classes & ahead for item in items if item.classes and item.classes <= self._named)
        ]


def _item(part: str) -> _Item:
    if part.startswith("<") and part[1:-1].isidentifier():
        return _Item(part[1:-1], frozenset(), True)
    return _Item(None, frozenset(part.removeprefix("@").split("|")), part.startswith("@") or part.isupper())
