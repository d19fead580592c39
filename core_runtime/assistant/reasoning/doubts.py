"""Reasons to distrust a verdict: structure in the words that the formulas do not carry."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.reading.budget import spend
from core_runtime.assistant.reading.logic.formula import (
    TRUE,
    And,
    Atom,
    Axiom,
    Iff,
    Meaning,
    Symbol,
    always,
    converse,
    transitivity,
    walk,
)
from core_runtime.assistant.reading.logic.symbols import stem, stems
from core_runtime.assistant.reading.logic.tokens import is_plural

_SYMMETRIC_RELATIONS = closed(
    "marry meet resemble equal match border touch date join neighbour neighbor overlap intersect collide"
)
_TRANSITIVE_RELATIONS = closed(
    "contain include precede follow exceed equal imply entail cause require surround outrank outweigh"
)
_TRANSITIVE_NOUNS = ("ancestor of", "descendant of", "part of", "subset of")
_NEGATING = ("un", "non", "non-", "in", "im", "ir", "il", "dis", "a")
_ROOT = 5
_NEARLY_THE_SAME = (("men", "males"), ("women", "females"), ("people", "humans"))
_INDIVIDUALS = ("individual", "name")


def symbols_of(meanings: Sequence[Meaning]) -> dict[str, Symbol]:
    return {symbol.key: symbol for meaning in reversed(meanings) for symbol in meaning.symbols}


def mentioned_in(meanings: Sequence[Meaning]) -> set[str]:
    return {node.predicate for meaning in meanings for node in walk(meaning.formula) if isinstance(node, Atom)}


def overlap(meanings: Sequence[Meaning]) -> tuple[Symbol, Symbol, str] | None:
    """Two symbols that are unrelated in the formulas but may be related in English, and how."""
    mentioned = mentioned_in(meanings)
    symbols = [one for one in symbols_of(meanings).values() if one.kind in _INDIVIDUALS or one.key in mentioned]
    spend(15 * len(symbols))
    words = {symbol.key: stems([symbol.text.lower()]) for symbol in symbols}
    by_word: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        negated = (
            stem(symbol.text.lower().removeprefix(prefix)) for prefix in _NEGATING if _is_prefixed(symbol, prefix)
        )
        individual = ["an individual"] * (symbol.kind in _INDIVIDUALS and any(one.key == "you" for one in symbols))
        for word in dict.fromkeys(
            (symbol.stem, symbol.stem[:_ROOT], *sorted(words[symbol.key]), *negated, *individual)
        ):
            by_word.setdefault(word, []).append(symbol)
    for group in by_word.values():
        for one, other in permutations(group, 2):
            spend(6)
            if how := _related(one, other, words[one.key], words[other.key]):
                return one, other, how
    return None


def _is_prefixed(symbol: Symbol, prefix: str) -> bool:
    return (
        symbol.kind not in _INDIVIDUALS
        and symbol.text.lower().startswith(prefix)
        and len(symbol.text) > len(prefix) + 2
    )


def _related(one: Symbol, other: Symbol, own: frozenset[str], others: frozenset[str]) -> str:
    if one.folded & others:
        return "share a word whose part in the first I do not model"
    if one.kind in _INDIVIDUALS and other.kind in _INDIVIDUALS:
        shorter = (
            set(one.key.split()) - {"the", "this", "that"} <= set(other.key.split())
            and f"of {one.key}" not in other.key
        )
        return "may be one and the same" if shorter or one.key == "you" else ""
    if one.stem == other.stem:
        if one.tense != other.tense:
            return "are in different tenses"
        return "" if one.folded and other.folded else "may be forms of one word"
    if any(_is_prefixed(one, prefix) and one.text.lower() == prefix + other.text.lower() for prefix in _NEGATING):
        return "may be opposites"
    if one.kind == other.kind == "noun" and _may_name_one_class(one, other):
        return "may be forms of one word"
    if one.kind in _INDIVIDUALS and other.kind == "noun" and is_plural(one.key) and own == others:
        return "may be about the same things"
    return ""


def _may_name_one_class(one: Symbol, other: Symbol) -> bool:
    """ "Conifer" and "coniferous tree"; "friend of" and "friend with Ann"."""
    first, second = one.stem.split()[0], other.stem.split()[0]
    derived = first != second and len(first) >= _ROOT and second.startswith(first)
    reworded = one.arity == 2 and first == second and " of" not in other.text and " " in other.text
    return derived or reworded


def case_variants(sentences: Sequence[tuple[str, Meaning]]) -> tuple[Symbol, Symbol] | None:
    """One class that is written with a capital and without, and so may be two: "Polish" and "polish"."""
    seen: dict[tuple[str, bool], Symbol] = {}
    for text, meaning in sentences:
        # A sentence's first word has a capital either way.
        spend(len(text) // 2)
        later = stems(text.lower().split()[1:])
        for one in meaning.symbols:
            if one.kind == "noun" and one.stem in later and (one.text.islower() or one.text.istitle()):
                if other := seen.get((one.key, not one.text.islower())):
                    return other, one
                seen[one.key, one.text.islower()] = one
    return None


def doubted_rules(meanings: Sequence[Meaning]) -> Iterator[Axiom]:
    """Rules that English might intend and the formulas do not state."""
    yield from dict.fromkeys(axiom for meaning in meanings for axiom in meaning.axioms if not axiom.safe)
    symbols = symbols_of(meanings)
    for symbol in symbols.values():
        if symbol.arity == 2:
            yield from _of_relation(symbol)
    for pair in _NEARLY_THE_SAME:
        if all(key in symbols for key in pair):
            one, other = (symbols[key] for key in pair)
            same = always(TRUE, Iff(Atom(one.key, ("?x",)), Atom(other.key, ("?x",))))
            yield Axiom(same, f"“{one.text}” and “{other.text}” mean the same", False, one.text)
    definite = dict.fromkeys(
        axiom.formula for meaning in meanings for axiom in meaning.axioms if isinstance(axiom.formula, Atom)
    )
    classes = [symbol for symbol in symbols.values() if symbol.arity == 1]
    mentioned = mentioned_in(meanings)
    for member in definite:
        if member.predicate in mentioned and (thing := symbols.get(member.terms[0])):
            spend(4 * len(classes))
            alike = And(tuple(Iff(Atom(one.key, ("?x",)), Atom(one.key, member.terms)) for one in classes))
            text = f"{thing.text} stands for any {symbols[member.predicate].text}"
            yield Axiom(always(Atom(member.predicate, ("?x",)), alike), text, False, thing.text)


def _of_relation(symbol: Symbol) -> Iterator[Axiom]:
    verb = symbol.key.partition(" ")[0].partition("/")[0]
    stative = symbol.kind == "noun" or verb == "be" or " with" in symbol.text
    one_way = symbol.text in ("be in", "be inside", "be within", "be on", "be under", "be part of", "member of")
    if (stative and not one_way) or verb in _SYMMETRIC_RELATIONS:
        yield Axiom(converse(symbol.key, symbol.key), f"“{symbol.text}” holds both ways", False, symbol.text)
    if verb == "be" or verb in _TRANSITIVE_RELATIONS or symbol.text in _TRANSITIVE_NOUNS:
        yield Axiom(transitivity(symbol.key), f"“{symbol.text}” carries along a chain", False, symbol.text)
