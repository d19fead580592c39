"""The grammar of sentences: clauses, and the connectives between them."""

from collections.abc import Iterator
from dataclasses import replace

from core_runtime.assistant.reading.logic.chart import Token
from core_runtime.assistant.reading.logic.coordination import GRAMMAR, coordinate
from core_runtime.assistant.reading.logic.predicates import agrees, takes_copula
from core_runtime.assistant.reading.logic.syntax import (
    Acting,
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

rule, parse = GRAMMAR.rule, GRAMMAR.parse
_EXISTS = Joined("and", ())
_TENSES = {"was": "past", "were": "past", "did": "past", "will": "future"}
_NUMBERS: dict[str, Number] = {"is": "one", "was": "one", "does": "one", "are": "many", "were": "many", "do": "many"}

coordinate("junction", "unit", symbols=True)


@rule("run", "<sentence>")
@rule("sentence", "<conditional>")
@rule("conditional", "<implication>")
@rule("implication", "<junction>")
@rule("unit", "<clause>", "<tight>", "it is true that <unit>", "it is the case that <unit>", "<tight> is true")
@rule("tight", "LETTER", "( <sentence> )")
@rule("question", "is it true that <sentence>", "is it the case that <sentence>", "does it follow that <sentence>")
@rule("question", "can we|i|you conclude that <sentence>", "<tight>", "is <tight> true", "<sentence>")
def _same(tree: Syntax) -> Iterator[Syntax]:
    yield tree


@rule("run", "<sentence> , <run>")
def _run_on(first: Syntax, rest: Syntax) -> Iterator[Syntax]:
    yield Joined("and", (first, rest))


@rule("sentence", "<conditional> , and|but <sentence>")
def _after_comma(first: Syntax, second: Syntax) -> Iterator[Syntax]:
    if isinstance(first, Conditional) or isinstance(second, Conditional):
        yield Joined("and", (first, second))


@rule("sentence", "<conditional> and|but <sentence>")
def _two_rules(first: Syntax, second: Syntax) -> Iterator[Syntax]:
    rest = second.items[0] if isinstance(second, Joined) and second.connective == "and" else second
    if isinstance(rest, Conditional) and (isinstance(first, Conditional) or rest.link == "if-then"):
        yield Joined("and", (first, second))


@rule(
    "conditional", "if|when|whenever <junction> [,] then <conditional>", "if|when|whenever <junction> , <conditional>"
)
@rule("conditional", "provided [that] <junction> , <conditional>", "<junction> implies [that] <junction>")
@rule("implication", "<junction> → <implication>")
def _if_then(condition: Syntax, result: Syntax) -> Iterator[Syntax]:
    yield Conditional("if-then", condition, result)


@rule("conditional", "only if|when <junction> [,] <question>")
def _only_if(condition: Syntax, result: Syntax) -> Iterator[Syntax]:
    if isinstance(result, Clause) and isinstance(result.predicate, Tensed):
        yield Conditional("if-then", result, condition)


@rule("conditional", "unless <junction> , <junction>")
def _unless_then(condition: Syntax, result: Syntax) -> Iterator[Syntax]:
    yield Conditional("unless-then", condition, result)


@rule("conditional", "<implication> ↔ <implication>")
def _equivalence(left: Syntax, right: Syntax) -> Iterator[Syntax]:
    yield Conditional("iff", left, right)


for _link, _patterns in {
    "if": ("if|when|whenever", "provided [that]"),
    "only if": ("only if|when",),
    "unless": ("unless",),
    "iff": ("iff", "if [,] and only if [,]", "when and only when"),
}.items():
    rule("link", *_patterns)(lambda link=_link: [link])


@rule("conditional", "<junction> , <link> <junction>")
def _set_off(first: Syntax, link: str, second: Syntax) -> Iterator[Syntax]:
    yield Conditional(link, first, second)


@rule("conditional", "<junction> <link> <junction>")
def _trailing(first: Syntax, link: str, second: Syntax) -> Iterator[Syntax]:
    """In "A and B if C", the condition may govern both or only the last."""
    yield Conditional(link, first, second)
    if isinstance(first, Joined) and first.connective in ("and", "or"):
        yield replace(first, items=(*first.items[:-1], Conditional(link, first.items[-1], second)))


@rule("unit", "not <tight>", "not <marked>", "<tight> is false", "<tight> is not true")
@rule("unit", "it is not true that <junction>", "it is not the case that <junction>", "it is false that <junction>")
@rule("tight", "~ <tight>")
def _not(body: Syntax) -> Iterator[Syntax]:
    yield Negated(body)


@rule("unit", "not not <tight>")
def _not_not(body: Syntax) -> Iterator[Syntax]:
    yield Negated(Negated(body))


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


@rule("clause", "there @is|are|exists|exist <phrase>")
@rule("question", "@is|are there <phrase>")
def _there_is(verb: Token, phrase: Phrase | Joined) -> Iterator[Syntax]:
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


@rule("question", "@does|do|did|will <subject> <action>")
def _does_it(verb: Token, subject: Phrase | Joined, body: Acting) -> Iterator[Syntax]:
    yield from _asked(verb, subject, body)
