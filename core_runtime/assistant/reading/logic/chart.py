"""A memoising parser that finds every parse of a grammar without left recursion.

A word may have several classes at once, and a rule's action may reject a parse for agreement or yield several, which
a parser generator's one-tag lexer and bare trees would not allow.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, partial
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
_Item = tuple[str | None, frozenset[str], bool]
"""A phrase's name or else a choice of classes, and whether the action is passed it. A plain tuple unpacks fastest."""
_Rule = tuple[tuple[_Item, ...], Action]
_Opening = Callable[[str, frozenset[str]], list[tuple[_Rule, list[frozenset[str]]]]]
_Found = list[tuple[int, Any]]
"""Where each parse of a phrase ends, and its value."""


class _Viable(dict[str, list[_Rule]]):
    """For each phrase, the rules whose first item fits a token of these classes and whose words are all `ahead`."""

    def __init__(self, opening: _Opening, classes: frozenset[str], ahead: frozenset[str]) -> None:
        self._opening, self._classes, self._ahead = opening, classes, ahead

    def __missing__(self, symbol: str) -> list[_Rule]:
        rules = []
        for rule, named in self._opening(symbol, self._classes):
            first = rule[0][0][0]
            if not any(map(self._ahead.isdisjoint, named)) and (first is None or self[first]):
                rules.append(rule)
        self[symbol] = rules
        return rules


class _Chart:
    """The phrases found so far in one sentence. `furthest` is how many tokens the furthest attempt took."""

    def __init__(self, tokens: Sequence[Token], viable: Sequence[_Viable]) -> None:
        self._tokens, self._viable = tokens, viable
        self._classes = [token.classes for token in tokens]
        self._found: list[dict[str, _Found]] = [{} for _ in tokens]
        self._spend = Budget.current().spend
        self._owed = self.furthest = 0

    def charge(self) -> None:
        """Charge the budget for the work so far. Doing so after every phrase would slow a short sentence."""
        owed, self._owed = self._owed, 0
        self._spend(owed * _STEPS_A_PARSE)

    def phrase(self, name: str, start: int) -> _Found:
        """Every parse of `name` that begins at `start`. This is a hot path, so it uses loops and not comprehensions."""
        classes, known, viable = self._classes, self._found, self._viable
        found: _Found = []
        known[start][name] = found
        work, size = 0, len(classes)
        for items, action in viable[start][name]:
            begun: _Found = [(start, ())]
            for inner, wanted, passed in items:
                shorter, begun = begun, []
                for at, got in shorter:
                    if at == size:
                        continue
                    work += 1
                    if inner:
                        if (parses := known[at].get(inner)) is None:
                            parses = self.phrase(inner, at) if viable[at][inner] else None
                        if not parses:
                            continue
                        if (work := work + len(parses)) > _UNCHARGED:
                            self._spend(work * _STEPS_A_PARSE)
                            work = 0
                        for end, value in parses:
                            begun.append((end, (*got, value) if got else (value,)))
                    elif not wanted.isdisjoint(classes[at]):
                        begun.append((at + 1, (*got, self._tokens[at]) if passed else got))
                if not begun:
                    break
                if begun[-1][0] > self.furthest:
                    self.furthest = begun[-1][0]
            for end, got in begun:
                for value in action(*got):
                    found.append((end, value))
        self._owed += work + len(found)
        if self._owed > _UNCHARGED:
            self.charge()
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
        self._rules: dict[str, list[_Rule]] = {}
        self._named: frozenset[str] = frozenset()
        self._terminals: frozenset[str] = frozenset()
        self._first = cache(self._find_first)
        self._opening = lru_cache(maxsize=10_000)(self._find_opening)
        self._viable = lru_cache(maxsize=5_000)(partial(_Viable, self._opening))

    def rule(self, symbol: str, *patterns: str) -> Callable[[ActionT], ActionT]:
        def register(action: ActionT) -> ActionT:
            for pattern in patterns:
                choices = [[_item(part.strip("[]"))] + [None] * part.startswith("[") for part in pattern.split()]
                terminals = {word for choice in choices if choice[0] for word in choice[0][1]}
                self._terminals |= terminals
                self._named |= {word for word in terminals if not word.isupper()}
                for items in product(*choices):
                    self._rules.setdefault(symbol, []).append((tuple(filter(None, items)), action))
            return action

        return register

    def passes(self, symbol: str, *patterns: str) -> None:
        """Add rules whose value is that of their one phrase or token."""
        self.rule(symbol, *patterns)(lambda *got: got)

    def builds(self, make: Callable[..., object], symbol: str, *patterns: str) -> None:
        """Add rules that reject no parse, and whose one value `make` gives."""
        self.rule(symbol, *patterns)(lambda *got: (make(*got),))

    def parse(self, symbol: str, tokens: Sequence[Token]) -> tuple[list[Any], int]:
        """Each value that spans all the tokens, and how many tokens the furthest attempt took."""
        classes = [token.classes & self._terminals for token in tokens]
        ahead: list[frozenset[str]] = [*accumulate([one & self._named for one in classes[::-1]], or_)]
        chart = _Chart(tokens, [*map(self._viable, classes, ahead[::-1])])
        whole = [value for end, value in (chart.phrase(symbol, 0) if tokens else ()) if end == len(tokens)]
        chart.charge()
        return whole, chart.furthest

    def _find_first(self, item: _Item) -> frozenset[str]:
        symbol, classes, _ = item
        return classes.union(*(self._first(items[0]) for items, _ in self._rules[symbol])) if symbol else classes

    def _find_opening(self, symbol: str, classes: frozenset[str]) -> list[tuple[_Rule, list[frozenset[str]]]]:
        """The rules that can open with a token of these classes, each with the choices of words that it names."""
        return [
            ((items, action), [wanted for _, wanted, _ in items if wanted and wanted <= self._named])
            for items, action in self._rules[symbol]
            if not classes.isdisjoint(self._first(items[0]))
        ]


def _item(part: str) -> _Item:
    if part.startswith("<") and part[1:-1].isidentifier():
        return part[1:-1], frozenset(), True
    return None, frozenset(part.removeprefix("@").split("|")), part.startswith("@") or part.isupper()
