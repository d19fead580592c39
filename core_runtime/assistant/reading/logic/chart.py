"""A memoising parser that finds every parse of a grammar without left recursion.

A word may have several classes at once, and a rule's action may reject a parse for agreement or yield several, which
a parser generator's one-tag lexer and bare trees would not allow.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate, product
from operator import or_
from typing import Any, NamedTuple, TypeVar

from core_runtime.assistant.reading.budget import Budget

_STEPS_A_PARSE = 2
_UNCHARGED = 500


class Token(NamedTuple):
    """`classes` holds the word itself in lower case, and its word classes in capitals."""

    text: str
    word: str
    start: int
    end: int
    classes: frozenset[str]


Action = Callable[..., Iterable[Any]]
ActionT = TypeVar("ActionT", bound=Action)


class _Item(NamedTuple):
    symbol: str | None
    classes: frozenset[str]
    passed: bool


_Rule = tuple[tuple[tuple[str | None, frozenset[str], bool], ...], Action]
"""A rule's items and its action. The items are plain tuples, which unpack faster than an `_Item`."""
_Viable = Callable[[str, frozenset[str], frozenset[str]], list[_Rule]]
_Found = list[tuple[int, Any]]
"""Where each parse of a phrase ends, and its value."""


class _Chart:
    """The phrases found so far in one sentence. `furthest` is how many tokens the furthest attempt took."""

    def __init__(self, tokens: Sequence[Token], ahead: Sequence[frozenset[str]], viable: _Viable) -> None:
        self._tokens, self._ahead, self._viable = tokens, ahead, viable
        self._classes = [token.classes for token in tokens]
        self._found: list[dict[str, _Found]] = [{} for _ in tokens]
        self._spend = Budget.current().spend
        self.furthest = 0

    def phrase(self, name: str, start: int) -> _Found:
        """Every parse of `name` that begins at `start`. This is a hot path, so it uses loops and not comprehensions."""
        classes, known = self._classes, self._found
        found: _Found = []
        known[start][name] = found
        if not (rules := self._viable(name, classes[start], self._ahead[start])):
            return found
        work, size = 0, len(classes)
        for items, action in rules:
            partial: _Found = [(start, ())]
            for inner, wanted, passed in items:
                shorter, partial = partial, []
                for at, got in shorter:
                    if at == size:
                        continue
                    work += 1
                    if inner:
                        if (parses := known[at].get(inner)) is None:
                            parses = self.phrase(inner, at)
                        if (work := work + len(parses)) > _UNCHARGED:
                            self._spend(work * _STEPS_A_PARSE)
                            work = 0
                        for end, value in parses:
                            partial.append((end, (*got, value) if got else (value,)))
                    elif not wanted.isdisjoint(classes[at]):
                        partial.append((at + 1, (*got, self._tokens[at]) if passed else got))
                if not partial:
                    break
                if partial[-1][0] > self.furthest:
                    self.furthest = partial[-1][0]
            for end, got in partial:
                for value in action(*got):
                    found.append((end, value))
        self._spend((work + len(found)) * _STEPS_A_PARSE)
        if len(found) > 1 and len({end for end, _ in found}) < len(found):
            # Two rules may build one tree. Kept twice, it would double the parses of every list that it is in.
            self._spend(sum([end - start for end, _ in found]) * _STEPS_A_PARSE)
            found[:] = dict.fromkeys(found)
        return found


class Grammar:
    """In a rule, `<x>` is a phrase, `X` a word class, `a|b` a choice of words, and `[...]` optional.

    An action gets the value of each phrase, and the token of each word class and of each word marked with `@`.
    """

    def __init__(self) -> None:
        self._rules: dict[str, list[tuple[tuple[_Item, ...], Action]]] = {}
        self._named: frozenset[str] = frozenset()
        self._first = cache(self._find_first)
        self._opening = lru_cache(maxsize=10_000)(self._find_opening)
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
        # A rule is tried only if its first item fits the token at hand and its words are all still to come.
        ahead: list[frozenset[str]] = [*accumulate([token.classes & self._named for token in tokens[::-1]], or_)]
        chart = _Chart(tokens, [*map(_shared, ahead[::-1])], self._viable)
        whole = [value for end, value in (chart.phrase(symbol, 0) if tokens else ()) if end == len(tokens)]
        return whole, chart.furthest

    def _find_first(self, item: _Item) -> frozenset[str]:
        if not item.symbol:
            return item.classes
        return frozenset().union(*(self._first(items[0]) for items, _ in self._rules[item.symbol]))

    def _find_opening(self, symbol: str, classes: frozenset[str]) -> list[tuple[_Rule, list[frozenset[str]]]]:
        """The rules that can open with a token of these classes, each with the choices of words that it names."""
        return [
            (
                (tuple((*item,) for item in items), action),
                [item.classes for item in items if item.classes and item.classes <= self._named],
            )
            for items, action in self._rules[symbol]
            if not classes.isdisjoint(self._first(items[0]))
        ]

    def _find_viable(self, symbol: str, classes: frozenset[str], ahead: frozenset[str]) -> list[_Rule]:
        return [rule for rule, named in self._opening(symbol, classes) if not any(map(ahead.isdisjoint, named))]


@lru_cache(maxsize=10_000)
def _shared(words: frozenset[str]) -> frozenset[str]:
    """One object for equal sets, so that a cache finds its key without comparing their members."""
    return words


def _item(part: str) -> _Item:
    if part.startswith("<") and part[1:-1].isidentifier():
        return _Item(part[1:-1], frozenset(), True)
    return _Item(None, frozenset(part.removeprefix("@").split("|")), part.startswith("@") or part.isupper())
