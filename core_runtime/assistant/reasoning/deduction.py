"""Decides a conclusion from premises: classical, open-world, and under every reading."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from math import prod

from core_runtime import limits
from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.assistant.reading.budget import TooLargeError, spend, too_many_readings
from core_runtime.assistant.reading.logic.formula import Meaning, Not, Proposition
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reasoning import doubts
from core_runtime.assistant.reasoning.decision import Decision, Given, Premise, formulas_of
from core_runtime.assistant.reasoning.missing_assumptions import (
    check_exclusive_or,
    equivocation,
    refusal_if_doubtful,
    with_missing_assumption,
)
from core_runtime.assistant.reasoning.persons import assumed_persons, beyond_question
from core_runtime.assistant.reasoning.solver import solve
from core_runtime.assistant.reasoning.verdict import Verdict


def decide(
    premises: Sequence[Premise], conclusion: Proposition, background: Sequence[Given] = ()
) -> Decision | Refusal:
    """Decide the conclusion under every combination of readings, and refuse as ambiguous if the results differ.

    Raises `TooLargeError` past a limit.
    """
    sentences = [*(premise for premise, _ in premises), conclusion]
    if len(premises) > limits.PREMISES:
        raise TooLargeError(f"{limits.PREMISES} premises")
    if prod(len(sentence.meanings) for sentence in sentences) > limits.READINGS:
        raise too_many_readings()
    results = {}
    for choice in product(*(range(len(sentence.meanings)) for sentence in sentences)):
        *stated, goal = (sentence.meanings[at] for sentence, at in zip(sentences, choice, strict=True))
        givens = [
            Given(meaning, premise.text, (cited,)) for meaning, (premise, cited) in zip(stated, premises, strict=True)
        ]
        results[choice] = _decide([*givens, *background], Proposition(conclusion.text, conclusion.span, (goal,)))
    return _agreed(results, sentences)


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


def with_lexical_axioms(stated: Sequence[Given], meanings: Sequence[Meaning]) -> list[Given]:
    """The safe axioms that the wording implies, followed by the stated premises.

    The axioms go first because minimising an unsatisfiable core tries to drop earlier formulas first.
    """
    spend(sum(5 + 5 * len(meaning.axioms) for meaning in meanings))
    axioms = {axiom.formula: axiom.text for meaning in meanings for axiom in meaning.axioms if axiom.safe}
    return [*(Given(Meaning(formula), text, assumed=True) for formula, text in axioms.items()), *stated]


def _decide(stated: Sequence[Given], conclusion: Proposition) -> Decision | Refusal:
    meanings = [*(given.meaning for given in stated), *conclusion.meanings]
    symbols, goal = doubts.symbols_of(meanings), conclusion.meanings[0].formula
    givens = with_lexical_axioms(stated, meanings)
    persons = assumed_persons(meanings[:-1], meanings[-1:])
    if persons and not solve(formulas_of([*persons, *givens])).possible:
        persons = beyond_question(persons, meanings, goal) if solve(formulas_of(givens)).possible else []
    givens = [*persons, *givens]
    premises = formulas_of(givens)
    fails = solve([*premises, Not(goal)], explain="either")
    holds = solve([*premises, goal], explain="clash" if fails.possible else "nothing")
    if not (fails.possible or holds.possible):
        clash = solve(premises, explain="clash").clash
        return inconsistent([givens[at] for at in clash], [persons[at] for at in clash if at < len(persons)])
    verdict = Verdict.of(None if fails.possible and holds.possible else holds.possible)
    solution = holds if verdict is Verdict.REFUTED else fails
    decision = Decision(verdict, conclusion, tuple(givens), symbols, solution)
    if verdict is Verdict.UNKNOWN:
        return refusal_if_doubtful(decision, meanings) or with_missing_assumption(decision)
    checked = equivocation(decision) or check_exclusive_or(decision, fails)
    if isinstance(checked, Refusal) or checked.verdict is Verdict.UNKNOWN:
        return checked
    assumed = [*(given.text for given in decision.used if given.assumed), *checked.assumptions]
    relied_on = (*(given.meaning for given in decision.used), *conclusion.meanings)
    assumed += [note for meaning in relied_on for note in meaning.assumptions]
    return replace(decision, assumptions=tuple(dict.fromkeys(assumed)))


def inconsistent(clash: Sequence[Given], persons: Sequence[Given]) -> Refusal:
    """The refusal for premises that clash. `persons` are those of them that only assume a name to be a person's."""
    texts = [quoted(given.text, 160) for given in clash if given not in persons]
    together = {1: "cannot be true", 2: "cannot both be true"}.get(len(texts), "cannot all be true")
    message = f"The premises are inconsistent: {listed(texts)} {together}. Remove or correct one of them."
    if persons:
        message += f" I assume that {listed([given.text for given in persons])}; if that is wrong, say so."
    return Refusal(
        RefusalReason.INCONSISTENT_PREMISES, message, " ".join(texts), steps=tuple(given.text for given in clash)
    )
