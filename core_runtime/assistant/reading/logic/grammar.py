"""The grammar of sentences: clauses, and the connectives between them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from core_runtime.assistant.reading.logic.chart import Token
from core_runtime.assistant.reading.logic.coordination import GRAMMAR, coordinate
from core_runtime.assistant.reading.logic.predicates import agrees, takes_copula
from core_runtime.assistant.reading.logic.syntax import (
    Clause,
    Conditional,
    Joined,
    Negated,
    Number,
    Phrase,
    Predicate,
    Syntax,
    Tensed,
)

rule, passes, builds, parse = GRAMMAR.rule, GRAMMAR.passes, GRAMMAR.builds, GRAMMAR.parse
_EXISTS = Joined("and", ())
_TENSES = {"was": "past", "were": "past", "did": "past", "will": "future"}
_NUMBERS: dict[str, Number] = {"is": "one", "was": "one", "does": "one", "are": "many", "were": "many", "do": "many"}
_if_then = partial(Conditional, "if-then")

coordinate("junction", "unit", symbols=True)
passes("question", "can we|i|you conclude that <sentence>", "<tight>", "is <tight> true", "<sentence>")
passes("question", "is it true that <sentence>", "is it the case that <sentence>", "does it follow that <sentence>")
passes("run", "<sentence>")
builds(lambda *sides: Joined("and", sides), "run", "<sentence> , <run>")
passes("sentence", "<conditional>")
passes("conditional", "<implication>")
builds(_if_then, "conditional", "provided [that] <junction> , <conditional>", "<junction> implies [that] <junction>")
builds(_if_then, "conditional", "if|when|whenever <junction> [,] then <conditional>")
builds(_if_then, "conditional", "if|when|whenever <junction> , <conditional>")
passes("implication", "<junction>")
builds(_if_then, "implication", "<junction> → <implication>")
passes("unit", "<clause>", "<tight>", "it is true that <unit>", "it is the case that <unit>", "<tight> is true")
builds(Negated, "unit", "it is not true that <junction>", "it is not the case that <junction>")
builds(Negated, "unit", "it is false that <junction>", "not <tight>", "not <marked>")
builds(Negated, "unit", "<tight> is false", "<tight> is not true")
builds(lambda body: Negated(Negated(body)), "unit", "not not <tight>")
passes("tight", "LETTER", "( <sentence> )")
builds(Negated, "tight", "~ <tight>")


@rule("sentence", "<conditional> , and|but <sentence>")
def _after_comma(first: Syntax, second: Syntax) -> Iterator[Syntax]:
    if isinstance(first, Conditional) or isinstance(second, Conditional):
        yield Joined("and", (first, second))


@rule("sentence", "<conditional> and|but <sentence>")
def _two_rules(first: Syntax, second: Syntax) -> Iterator[Syntax]:
    rest = second.items[0] if isinstance(second, Joined) and second.connective == "and" else second
    if isinstance(rest, Conditional) and (isinstance(first, Conditional) or rest.link == "if-then"):
        yield Joined("and", (first, second))


@rule("conditional", "only if|when <junction> [,] <question>")
def _only_if(condition: Syntax, result: Syntax) -> Iterator[Syntax]:
    if isinstance(result, Clause) and isinstance(result.predicate, Tensed):
        yield Conditional("if-then", result, condition)


builds(partial(Conditional, "unless-then"), "conditional", "unless <junction> , <junction>")
builds(partial(Conditional, "iff"), "conditional", "<implication> ↔ <implication>")
builds(lambda first, link, second: Conditional(link, first, second), "conditional", "<junction> , <link> <junction>")
for _link, _patterns in {
    "if": ("if|when|whenever", "provided [that]"),
    "only if": ("only if|when",),
    "unless": ("unless",),
    "iff": ("iff", "if [,] and only if [,]", "when and only when"),
}.items():
    rule("link", *_patterns)(lambda link=_link: [link])


@rule("conditional", "<junction> <link> <junction>")
def _trailing(first: Syntax, link: str, second: Syntax) -> Iterator[Syntax]:
    """In "A and B if C", the condition may govern both or only the last."""
    yield Conditional(link, first, second)
    if isinstance(first, Joined) and first.connective in ("and", "or"):
        yield replace(first, items=(*first.items[:-1], Conditional(link, first.items[-1], second)))


@rule("conditional", "it is not true that <conditional>", "it is not the case that <conditional>")
def _not_a_rule(body: Syntax) -> Iterator[Syntax]:
    if isinstance(body, Conditional):
        yield Negated(body)


@rule("marked", "@both|either|neither <unit> [,] @and|or|nor <unit>")
def _marked_pair(marker: Token, first: Syntax, connective: Token, second: Syntax) -> Iterator[Syntax]:
    if (marker.word, connective.word) in (("both", "and"), ("either", "or"), ("neither", "nor")):
        yield Joined(marker.word, (first, second))


@rule("clause", "<subject> [also] <finite>")
def _clause(subject: Phrase | Joined, finite: tuple[Number, Predicate]) -> Iterator[Syntax]:
    if agrees(subject, finite[0]):
        yield Clause(subject, finite[1])


@rule("clause", "there is|are|exists|exist <phrase>")
@rule("question", "is|are there <phrase>")
def _there_is(phrase: Phrase | Joined) -> Iterator[Syntax]:
    if isinstance(phrase, Phrase) and phrase.kind in ("a", "some", "no", "bare", "any"):
        yield Clause(replace(phrase, kind="no" if phrase.kind == "no" else "some"), _EXISTS)


@rule("clause", "there is|are not <phrase>")
def _there_is_not(phrase: Phrase | Joined) -> Iterator[Syntax]:
    if isinstance(phrase, Phrase) and phrase.kind in ("a", "any"):
        yield Clause(replace(phrase, kind="no"), _EXISTS)


@rule("clause", "<subject> are both <complement>")
def _are_both(subject: Phrase | Joined, body: Predicate) -> Iterator[Syntax]:
    if isinstance(subject, Joined) and subject.connective == "and":
        yield Clause(replace(subject, connective="both"), body)


def _asked(verb: Token, subject: Phrase | Joined, body: Predicate) -> Iterator[Syntax]:
    if isinstance(subject, Phrase) and subject.kind == "any":
        subject = replace(subject, kind="some")
    if agrees(subject, _NUMBERS.get(verb.word, "either")):
        yield Clause(subject, Tensed(_TENSES.get(verb.word, ""), body))  # type: ignore[arg-type]


@rule("question", "@is|are|was|were|am <subject> [also] <complements>", "@will <subject> be <complements>")
def _is_it(verb: Token, subject: Phrase | Joined, body: Predicate) -> Iterator[Syntax]:
    if takes_copula(verb, body):
        yield from _asked(verb, subject, body)


@rule("question", "@is|are|was|were not <subject> <complement>", "@does|do|did not <subject> <action>")
@rule("question", "@does|do|did|will <subject> not <action>")
def _is_it_not(verb: Token, subject: Phrase | Joined, body: Predicate) -> Iterator[Syntax]:
    if isinstance(subject, Phrase) and subject.kind in ("name", "the", "pronoun", "a", "bare"):
        yield from _asked(verb, subject, Negated(body))


rule("question", "@does|do|did|will <subject> <action>")(_asked)
