"""Decides a conclusion from premises: classical, open-world, and under every reading."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod

from core_runtime import limits
from core_runtime.english.terms import listed, quoted
from core_runtime.knowledge.rows import Evidence
from core_runtime.reading.logic.formula import (
    PERSON,
    TRUE,
    Atom,
    Formula,
    Meaning,
    Not,
    Proposition,
    Quantified,
    Symbol,
    exclusively,
    free_variables,
    walk,
)
from core_runtime.reading.refusal import Refusal, RefusalReason
from core_runtime.reasoning import doubts
from core_runtime.reasoning.grounding import TooLargeError
from core_runtime.reasoning.solving import Solution, solve
from core_runtime.reasoning.verdict import Verdict

_MOST_TRIED_SINGLY = 24


@dataclass(frozen=True, slots=True)
class Given:
    """One thing that may be reasoned from. An `assumed` one comes from the words, and is reported as such."""

    meaning: Meaning
    text: str
    evidence: tuple[Evidence, ...] = ()
    assumed: bool = False


@dataclass(frozen=True, slots=True)
class Decision:
    """`solution` is over `givens` and the conclusion's opposite: the clash, or else a counter-situation."""

    verdict: Verdict
    conclusion: Proposition
    givens: tuple[Given, ...]
    symbols: dict[str, Symbol]
    solution: Solution
    assumptions: tuple[str, ...] = ()
    would_settle: str = ""

    @property
    def used(self) -> list[Given]:
        return [self.givens[at] for at in self.solution.clash if at < len(self.givens)]


Premise = tuple[Proposition, Evidence]


def decide(
    premises: Sequence[Premise], conclusion: Proposition, background: Sequence[Given] = ()
) -> Decision | Refusal:
    """The verdict on which every reading agrees."""
    sentences = [*(premise for premise, _ in premises), conclusion]
    try:
        if len(premises) > limits.PREMISES:
            raise TooLargeError(f"{limits.PREMISES} premises")
        if prod(len(sentence.meanings) for sentence in sentences) > limits.READINGS:
            raise TooLargeError(f"{limits.READINGS} readings")
        results = {}
        for choice in product(*(range(len(sentence.meanings)) for sentence in sentences)):
            *stated, goal = (sentence.meanings[at] for sentence, at in zip(sentences, choice, strict=True))
            givens = [
                Given(meaning, premise.text, (cited,))
                for meaning, (premise, cited) in zip(stated, premises, strict=True)
            ]
            results[choice] = _decide([*givens, *background], replace(conclusion, meanings=(goal,)))
    except TooLargeError as error:
        return too_large(error)
    return _agreed(results, sentences)


def too_large(error: TooLargeError) -> Refusal:
    return Refusal(RefusalReason.TOO_LARGE, f"That is past the limit of {error}. Split it into smaller arguments.")


def _outcome(result: Decision | Refusal) -> str:
    return result.verdict if isinstance(result, Decision) else result.reason


def _agreed(results: dict[tuple[int, ...], Decision | Refusal], sentences: Sequence[Proposition]) -> Decision | Refusal:
    for choice, result in results.items():
        for at, sentence in enumerate(sentences):
            other = results[(*choice[:at], 0, *choice[at + 1 :])]
            if _outcome(other) != _outcome(result):
                outcomes = " and ".join(_outcome(one).replace("_", " ") for one in (other, result))
                message = (
                    f"{quoted(sentence.text, 120)} can be read in more than one way, and the readings give different "
                    f"results ({outcomes}). Say “every” or “some”, name who is meant, or use “both” and “either”."
                )
                return Refusal(RefusalReason.AMBIGUOUS, message, sentence.text, sentence.span)
    return next(iter(results.values()))


def with_what_words_bring(stated: Sequence[Given], meanings: Sequence[Meaning]) -> list[Given]:
    """What is safe to take from the words, and then what was stated. A least clash drops the earliest first."""
    axioms = {axiom.formula: axiom.text for meaning in meanings for axiom in meaning.axioms if axiom.safe}
    return [*(Given(Meaning(formula), text, assumed=True) for formula, text in axioms.items()), *stated]


def _persons(stated: Sequence[Given], symbols: dict[str, Symbol]) -> list[Given]:
    """A proper name that is given no noun class is taken for a person."""
    classed = {name for given in stated for name in given.meaning.classed}
    names = (
        [one for one in symbols.values() if one.kind == "name" and one.key not in classed] if PERSON in symbols else []
    )
    return [Given(Meaning(Atom(PERSON, (name.key,))), f"{name.text} is a person", assumed=True) for name in names]


def _formulas(givens: Sequence[Given]) -> list[Formula]:
    return [given.meaning.formula for given in givens]


def _decide(stated: Sequence[Given], conclusion: Proposition) -> Decision | Refusal:
    meanings = [*(given.meaning for given in stated), *conclusion.meanings]
    symbols, goal = doubts.symbols_of(meanings), conclusion.meanings[0].formula
    givens = with_what_words_bring(stated, meanings)
    if persons := _persons(stated, symbols):
        givens = [*persons, *givens] if solve(_formulas([*persons, *givens])).possible else givens
    premises = _formulas(givens)
    fails, holds = solve([*premises, Not(goal)], explain=True), solve([*premises, goal])
    if not (fails.possible or holds.possible):
        return inconsistent([givens[at] for at in solve(premises, explain=True).clash])
    verdict = Verdict.of(None if fails.possible and holds.possible else holds.possible)
    solution = solve([*premises, goal], explain=True) if verdict is Verdict.REFUTED else fails
    decision = Decision(verdict, conclusion, tuple(givens), symbols, solution)
    if verdict is Verdict.UNKNOWN:
        return _doubted(decision, meanings) or _with_what_would_settle(decision)
    if refusal := _equivocation(decision):
        return refusal
    exclusive = [exclusively(formula, ("either",)) for formula in (*premises, goal)]
    if_exclusive = verdict if exclusive == [*premises, goal] else _verdict(exclusive[:-1], exclusive[-1])
    if if_exclusive not in (verdict, Verdict.UNKNOWN, None):
        settle = "“either … or” allows both"
        situation = fails if fails.possible else solve([*exclusive[:-1], Not(exclusive[-1])], explain=True)
        return _settled_by(replace(decision, verdict=Verdict.UNKNOWN, solution=situation), settle, verdict)
    assumed = [given.text for given in decision.used if given.assumed]
    assumed += ["“either … or” allows both"] if if_exclusive is not verdict else []
    assumed += [
        note
        for meaning in (*(given.meaning for given in decision.used), *conclusion.meanings)
        for note in meaning.assumptions
    ]
    return replace(decision, assumptions=tuple(dict.fromkeys(assumed)))


_TRUTH = {Verdict.ENTAILED: "true", Verdict.REFUTED: "false"}


def _verdict(premises: Sequence[Formula], goal: Formula) -> Verdict | None:
    """None if the premises are inconsistent."""
    fails, holds = solve([*premises, Not(goal)]).possible, solve([*premises, goal]).possible
    return Verdict.of(None if fails and holds else holds) if fails or holds else None


def inconsistent(clash: Sequence[Given]) -> Refusal:
    texts = [quoted(given.text, 160) for given in clash]
    together = (
        "cannot be true" if len(texts) == 1 else "cannot both be true" if len(texts) == 2 else "cannot all be true"
    )
    message = f"The premises are inconsistent: {listed(texts)} {together}. Remove or correct one of them."
    return Refusal(
        RefusalReason.INCONSISTENT_PREMISES, message, " ".join(texts), steps=tuple(given.text for given in clash)
    )


def _settling(decision: Decision, options: Sequence[tuple[Formula, str]]) -> tuple[list[str], Verdict] | None:
    """A least set of the options under which the conclusion is decided."""
    premises, goal = _formulas(decision.givens), decision.conclusion.meanings[0].formula

    def tried(chosen: Sequence[tuple[Formula, str]]) -> Verdict | None:
        return _verdict([*premises, *(formula for formula, _ in chosen)], goal)

    if not options or (verdict := tried(options)) is Verdict.UNKNOWN:
        return None
    if verdict is None:
        singly = ((text, tried([(formula, text)])) for formula, text in options[:_MOST_TRIED_SINGLY])
        return next((([text], one) for text, one in singly if one in _TRUTH), None)
    kept = list(options)
    for option in reversed(options[:_MOST_TRIED_SINGLY]):
        if tried(without := [other for other in kept if other is not option]) is verdict:
            kept = without
    return [text for _, text in kept], verdict


def _equivocation(decision: Decision) -> Refusal | None:
    used = [(given.text, given.meaning) for given in decision.used]
    if not (pair := doubts.capitalised_apart([*used, (decision.conclusion.text, decision.conclusion.meanings[0])])):
        return None
    words = listed([quoted(one.text) for one in pair])
    message = f"The answer turns on whether {words} are one word. If they are, write them alike."
    return Refusal(RefusalReason.AMBIGUOUS, message, pair[0].text)


def _doubted(decision: Decision, meanings: Sequence[Meaning]) -> Refusal | None:
    """An `unknown` is served only if nothing that the formulas leave out could have decided it."""
    if found := doubts.overlap(meanings):
        one, other, how = found
        if one.text == other.text:
            pair = f"two uses of {quoted(one.text)}"
            how = how if one.tense != other.tense else "may be different words with one plural"
        else:
            pair = f"{quoted(one.text)} and {quoted(other.text)}"
        message = (
            f"I cannot settle that safely: {pair} {how}. "
            "Use the same words for the same thing, or add a premise that links them."
        )
        return Refusal(RefusalReason.UNREADABLE, message, one.text)
    rules = list(doubts.doubted_rules(meanings))
    if settled := _settling(decision, [(rule.formula, rule.text) for rule in rules]):
        words = next(rule.words for rule in rules if rule.text == settled[0][0])
        message = (
            f"The answer turns on whether {listed(settled[0][:3])}, which I cannot assume. If so, add the premise."
        )
        return Refusal(RefusalReason.AMBIGUOUS, message, words)
    return None


def _with_what_would_settle(decision: Decision) -> Decision:
    premises, goal = _formulas(decision.givens), decision.conclusion.meanings[0].formula
    individuals = [
        one for one in decision.symbols.values() if one.kind in ("name", "individual") and PERSON in decision.symbols
    ]
    for options in (
        list(_memberships([*premises, goal], decision.symbols)),
        [(Atom(PERSON, (one.key,)), f"{one.text} is a person") for one in individuals],
    ):
        if settled := _settling(decision, options):
            return _settled_by(decision, listed(settled[0]), settled[1])
    exclusive = [exclusively(formula, ("either", "or")) for formula in (*premises, goal)]
    if exclusive != [*premises, goal] and (verdict := _verdict(exclusive[:-1], exclusive[-1])) in _TRUTH:
        return _settled_by(decision, "“or” is exclusive, meaning one but not both", Verdict(str(verdict)))
    return decision


def _settled_by(decision: Decision, assumption: str, verdict: Verdict) -> Decision:
    return replace(
        decision,
        assumptions=(assumption,),
        would_settle=f"{assumption}, in which case the conclusion is {_TRUTH[verdict]}",
    )


def _memberships(formulas: Sequence[Formula], symbols: dict[str, Symbol]) -> Iterator[tuple[Formula, str]]:
    """That each class which is spoken of has a member."""
    seen = set()
    for node in (node for formula in formulas for node in walk(formula)):
        if (
            isinstance(node, Quantified)
            and node.kind
            and node.scope != TRUE
            and set(free_variables(node.scope)) <= {node.variable}
        ):
            text = (
                symbols[node.scope.predicate].text
                if isinstance(node.scope, Atom) and len(node.scope.terms) == 1 and node.scope.predicate in symbols
                else node.kind
            )
            if text not in seen:
                seen.add(text)
                yield Quantified(False, node.variable, node.scope, TRUE), f"there is at least one {text}"
