"""Finds unstated assumptions that a verdict depends on, in order to report them or to refuse."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from core_runtime.assistant.english.nouns import indefinite_article
from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.assistant.reading.logic.formula import (
    PERSON,
    TRUE,
    And,
    Atom,
    Formula,
    Meaning,
    Not,
    Or,
    Quantified,
    Symbol,
    always,
    exclusively,
    free_variables,
    one_side,
    walk,
)
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reasoning import doubts
from core_runtime.assistant.reasoning.decision import Decision, formulas_of, verdict_on
from core_runtime.assistant.reasoning.persons import is_a_person
from core_runtime.assistant.reasoning.solver import Solution, solve
from core_runtime.assistant.reasoning.verdict import Verdict

_MAX_TRIED_SINGLY = 24
_INCLUSIVE = "“either … or” allows both"
_TRUTH = {Verdict.ENTAILED: "true", Verdict.REFUTED: "false"}
MissingLink = tuple[Formula, str]


def _minimal_assumptions(decision: Decision, options: Sequence[MissingLink]) -> tuple[list[str], Verdict] | None:
    """The texts of a minimal set of `options` that decides the conclusion, and the verdict. None if no set does."""
    premises, goal = formulas_of(decision.givens), decision.conclusion.meanings[0].formula

    def tried(chosen: Sequence[MissingLink]) -> Verdict | None:
        return verdict_on([*premises, *(formula for formula, _ in chosen)], goal)

    if not options or (verdict := tried(options)) is Verdict.UNKNOWN:
        return None
    if verdict is None:
        # Together they contradict the premises: take each alone, and then as many as fit.
        fitting: list[MissingLink] = []
        for option in options[:_MAX_TRIED_SINGLY]:
            if (alone := tried([option])) and alone in _TRUTH:
                return [option[1]], alone
            fitting += [option] if tried([*fitting, option]) else []
        return _minimal_assumptions(decision, fitting)
    kept = list(options)
    for option in reversed(options[:_MAX_TRIED_SINGLY]):
        if tried(without := [other for other in kept if other is not option]) is verdict:
            kept = without
    return [text for _, text in kept], verdict


def equivocation(decision: Decision) -> Refusal | None:
    """A refusal if the verdict treats two words that differ in case, such as "Polish" and "polish", as one."""
    used = [(given.text, given.meaning) for given in decision.used]
    if not (pair := doubts.case_variants([*used, (decision.conclusion.text, decision.conclusion.meanings[0])])):
        return None
    words = listed([quoted(one.text) for one in pair])
    message = f"The answer turns on whether {words} are one word. If they are, write them alike."
    return Refusal(RefusalReason.AMBIGUOUS, message, pair[0].text)


def refusal_if_doubtful(decision: Decision, meanings: Sequence[Meaning]) -> Refusal | None:
    """A refusal in place of an `UNKNOWN` verdict, if something that the formulas omit might have decided it."""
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
    if settled := _minimal_assumptions(decision, [(rule.formula, rule.text) for rule in rules]):
        words = next(rule.words for rule in rules if rule.text == settled[0][0])
        message = (
            f"The answer turns on whether {listed(settled[0][:3])}, which I cannot assume. If so, add the premise."
        )
        return Refusal(RefusalReason.AMBIGUOUS, message, words)
    return None


def with_missing_assumption(decision: Decision) -> Decision:
    """Add to an `UNKNOWN` decision an assumption that would decide it, if there is one.

    It tries, in order: that classes have members, that individuals are persons, that "or" is exclusive, and the
    links between classes that a speaker is likely to have left unsaid.
    """
    premises, goal = formulas_of(decision.givens), decision.conclusion.meanings[0].formula
    individuals = [
        one for one in decision.symbols.values() if one.kind in ("name", "individual") and PERSON in decision.symbols
    ]
    for options in (
        _memberships([*premises, goal], decision.symbols),
        [(Atom(PERSON, (one.key,)), is_a_person(one.text)) for one in individuals],
    ):
        if settled := _minimal_assumptions(decision, options):
            return _settled_by(decision, listed(settled[0]), settled[1])
    exclusive = _read_exclusively([*premises, goal], ("either", "or"))
    if exclusive and (verdict := verdict_on(exclusive[:-1], exclusive[-1])) in _TRUTH:
        return _settled_by(decision, "“or” is exclusive, meaning one but not both", Verdict(str(verdict)))
    for links in (_modifier_links, _kind_links):
        if settled := _minimal_assumptions(decision, list(islice(links(decision), _MAX_TRIED_SINGLY))):
            return _settled_by(decision, listed(settled[0]), settled[1])
    return decision


def _read_exclusively(formulas: Sequence[Formula], wordings: tuple[str, ...]) -> list[Formula]:
    """The formulas with each "or" of these wordings made exclusive, or none if there is no such "or"."""
    if not any(isinstance(node, Or) and node.wording in wordings for node in walk(*formulas)):
        return []
    return [exclusively(formula, wordings) for formula in formulas]


def _settled_by(decision: Decision, assumption: str, verdict: Verdict) -> Decision:
    would_settle = f"{assumption}, in which case the conclusion is {_TRUTH[verdict]}"
    return replace(decision, assumptions=(assumption,), would_settle=would_settle)


def _memberships(formulas: Sequence[Formula], symbols: dict[str, Symbol]) -> list[MissingLink]:
    """That each class which is spoken of has a member."""
    members: dict[str, Formula] = {}
    for node in walk(*formulas):
        if not (isinstance(node, Quantified) and node.kind and (scope := node.scope) != TRUE):
            continue
        if set(free_variables(scope)) <= {node.variable}:
            noun = symbols.get(scope.predicate) if isinstance(scope, Atom) and len(scope.terms) == 1 else None
            members.setdefault(noun.text if noun else node.kind, Quantified(False, node.variable, scope, TRUE))
    return [(member, f"there is at least one {text}") for text, member in members.items()]


def check_exclusive_or(decision: Decision, fails: Solution) -> Decision | Refusal:
    """Recheck a verdict with "either ... or" read as exclusive.

    If the result differs, the decision gains an assumption, becomes `UNKNOWN` or is refused. `fails` is the solution
    for the premises with the negated conclusion.
    """
    premises, goal, verdict = formulas_of(decision.givens), decision.conclusion.meanings[0].formula, decision.verdict
    exclusive = _read_exclusively([*premises, goal], ("either",))
    if not exclusive or (other := verdict_on(exclusive[:-1], exclusive[-1])) is verdict:
        return decision
    if other in _TRUTH:
        situation = fails if fails.possible else solve([*exclusive[:-1], Not(exclusive[-1])], explain="either")
        return _settled_by(replace(decision, verdict=Verdict.UNKNOWN, solution=situation), _INCLUSIVE, verdict)
    # Concluding "either A or B" is normal in a dilemma. But if one side alone gives the verdict, a speaker who means
    # the exclusive "or" would disagree, so refuse.
    if exclusive[-1] != goal and any(verdict_on(premises, one_side(goal, side)) is verdict for side in (0, -1)):
        message = "The answer turns on whether “either … or” in the conclusion allows both. "
        message += "Write plain “or”, or add “but not both”."
        return Refusal(RefusalReason.AMBIGUOUS, message, decision.conclusion.text, decision.conclusion.span)
    return replace(decision, assumptions=(_INCLUSIVE,))


def _modifier_links(decision: Decision) -> Iterator[MissingLink]:
    """That whatever is "digital" is a "digital medium", where the premises use both."""
    used = doubts.mentioned_in([given.meaning for given in decision.givens if not given.assumed])
    alone = {one.text.lower(): one for one in decision.symbols.values() if one.key in used and one.arity == 1}
    for compound in alone.values():
        modifier, _, head = compound.text.partition(" ")
        if compound.kind == "noun" and head and (quality := alone.get(modifier.lower())):
            text = f"whatever is {quality.text} is {indefinite_article(compound.text)} {compound.text}"
            yield always(Atom(quality.key, ("?x",)), Atom(compound.key, ("?x",))), text


def _kind_links(decision: Decision) -> Iterator[MissingLink]:
    """That what the conclusion is about is of a kind that a rule takes for granted.

    Such a kind is one that a rule narrows ("all monitors in the library") or divides ("an animal is a cat or a dog").
    """
    goal, symbols = decision.conclusion.meanings[0].formula, decision.symbols
    terms = dict.fromkeys(term for node in walk(goal) if isinstance(node, Atom) for term in node.terms)
    keys = dict.fromkeys(key for node in walk(*formulas_of(decision.givens)) for key in _kinds(node, symbols))
    for thing in (symbols[term] for term in terms if term in symbols):
        for key in keys:
            member = Atom(key, (thing.key,))
            # A link that decides the conclusion by itself would only beg the question.
            if verdict_on([member], goal) is Verdict.UNKNOWN:
                yield member, symbols[key].to_user(True, thing.text)


def _kinds(rule: Formula, symbols: dict[str, Symbol]) -> list[str]:
    if not (isinstance(rule, Quantified) and rule.universal):
        return []
    divides = isinstance(rule.body, Or) and bool(rule.body.wording)
    scope = rule.scope
    if isinstance(rule.body, Or) and not divides and isinstance(rule.body.parts[0], Not) and scope == TRUE:
        scope = rule.body.parts[0].body
    parts = scope.parts if isinstance(scope, And) else (scope,) * divides
    nouns = [part.predicate for part in parts if isinstance(part, Atom) and part.terms == (rule.variable,)]
    return [key for key in nouns if key != PERSON and key in symbols and symbols[key].kind == "noun"][:1]
