"""Plans the answer to a deduction: the premises used and the proof steps, or else a counterexample."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from core_runtime.assistant.english.nouns import indefinite_article
from core_runtime.assistant.english.terms import counted, listed, quoted
from core_runtime.assistant.expression.clauses import fact_clause
from core_runtime.assistant.expression.plan import Act, Move, Plan, note, plan_of
from core_runtime.assistant.expression.spans import COLON, COMMA, Kind, Span, Spans, phrase, quote, say
from core_runtime.assistant.expression.verification import opening
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Evidence, Fact, GroundingSource
from core_runtime.assistant.reading.assertions import Argument
from core_runtime.assistant.reading.budget import OutOfWorkError
from core_runtime.assistant.reading.logic.formula import PERSON, Atom, Iff, Not, Quantified, Symbol, walk
from core_runtime.assistant.reasoning import proofs
from core_runtime.assistant.reasoning.decision import Decision, Given
from core_runtime.assistant.reasoning.grounder import is_witness
from core_runtime.assistant.reasoning.verdict import Verdict

_MAX_STEPS = 60
_MAX_DETAILS = 16
_EXPECTS_YES = re.compile(r"\w+(?:n['’]t| not)\b", re.IGNORECASE)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


class LiteralFormatter:
    """Puts ground literals into words.

    An unnamed individual is brought in as "there is a child" or "a certain thing", and is then "that child" or "that
    thing". Several of one kind are numbered.
    """

    def __init__(self, decision: Decision) -> None:
        self._symbols = decision.symbols
        self.atoms = {number: atom for atom, number in decision.solution.grounding.atoms.items()}
        self._nouns: dict[str, str] = {}

    def describe(self, literal: int, *, supposed: bool = False) -> str:
        predicate, terms = self.atoms[abs(literal)]
        symbol = self._symbols.get(predicate) or _unlisted(predicate)
        classes = symbol.kind == "noun" and symbol.said == f"{{0}} is {indefinite_article(symbol.text)} {symbol.text}"
        if classes and literal > 0 and not supposed and is_witness(terms[0]) and terms[0] not in self._nouns:
            return symbol.to_user(True, "there") + self._introduce(terms[0], symbol.text)
        return symbol.to_user(literal > 0, *[self._name(term) for term in terms])

    def _introduce(self, witness: str, noun: str) -> str:
        """Record what a witness is called, and return the label that tells it from earlier ones, if it needs one."""
        another = noun in self._nouns.values()
        self._nouns[witness] = noun
        return f" (call it {self._name(witness)})" if another else ""

    def _name(self, term: str) -> str:
        if not is_witness(term):
            return self._symbols[term].text if term in self._symbols else term
        if term not in self._nouns:
            return "a certain thing" + self._introduce(term, "thing")
        noun = self._nouns[term]
        alike = [witness for witness, other in self._nouns.items() if other == noun]
        if len(alike) == 1:
            return f"that {noun}"
        at = alike.index(term)
        return f"the {_ORDINALS[at]} {noun}" if at < len(_ORDINALS) else f"{noun} number {at + 1}"


def _unlisted(predicate: str) -> Symbol:
    """A symbol for a predicate that only an axiom uses."""
    what = "a person" if predicate == PERSON else predicate.removeprefix("be ").replace("{", "{{").replace("}", "}}")
    return Symbol(predicate, "adjective", what, "", f"{{0}} is {what}", f"{{0}} is not {what}")


def restate(argument: Argument) -> Plan:
    """A plan that only describes the argument, by its number of premises and its conclusion, with no verdict."""
    opening = say(f"this is an argument from {counted(len(argument.premises), 'premise')} to")
    return plan_of(note(opening, quote(argument.conclusion.text)))


def given_text(given: Given, knowledge: Knowledge) -> str:
    facts = [row for cited in given.evidence if cited.pack_id and isinstance(row := knowledge.row(cited.id), Fact)]
    if facts:
        return listed([quoted(phrase(fact_clause(fact))) for fact in facts]) + " in the packs"
    return (
        quoted(given.text) if given.evidence else f"the assumption that {given.text}" if given.assumed else given.text
    )


def _verbatim(text: str) -> Span:
    """A span for text made from the user's words. The guard skips it, and no register rewords it."""
    return Span(Kind.QUOTATION, text)


def conclude(decision: Decision, knowledge: Knowledge) -> Plan:
    """The answer to an argument."""
    conclusion = quote(decision.conclusion.text)
    if decision.verdict is Verdict.UNKNOWN:
        fails = note(say("it fails, with every premise true, in this situation"), COLON, _counterexample(decision))
        notes = note(say("the premises do not settle"), conclusion), fails, *_would_settle(decision)
        return Plan(notes, GroundingSource.DEDUCTION, Verdict.UNKNOWN, decision.assumptions)
    entailed, sources = decision.verdict is Verdict.ENTAILED, _sources(decision, knowledge)
    follows = "follows from the premises" if entailed else "is false if the premises are true"
    finding: Spans = (say("the conclusion"), conclusion, say(follows))
    if decision.conclusion.text.endswith("?"):
        finding = (say("given the premises, the answer to"), conclusion, say("is yes" if entailed else "is no"))
        if _EXPECTS_YES.match(decision.conclusion.text) and (stated := _stated(decision)):
            finding = (say("given the premises"), COMMA, _verbatim(stated))
    moves = [Move(Act.CLAIM, finding, _evidence(decision), (say("that is settled by"), sources))]
    moves += [
        Move(Act.SUPPORT, spans, label=f"({at})") for at, spans in enumerate(_steps(decision, knowledge), start=1)
    ]
    if len(moves) == 1:
        moves.append(Move(Act.SUPPORT, (say("a check of every case shows it from"), sources)))
    return Plan(tuple(moves), GroundingSource.DEDUCTION, decision.verdict, decision.assumptions)


def determine(decision: Decision, knowledge: Knowledge) -> Plan:
    """The answer to a yes-or-no question that was decided from told statements and the packs, with its evidence."""
    asked = quote(decision.conclusion.text)
    if decision.verdict is Verdict.UNKNOWN:
        unsettled = note(say("I cannot tell: neither the packs nor what you told me settles"), asked)
        return Plan((unsettled, *_would_settle(decision)), GroundingSource.NONE, Verdict.UNKNOWN, decision.assumptions)
    evidence, stated = _evidence(decision), _stated(decision)
    told = [cited for cited in evidence if cited.kind == "told"]
    spans: Spans = _as_told(stated) if told else (say(stated),)
    if not stated:
        spans = (say("the answer to"), asked, say("is yes" if decision.verdict is Verdict.ENTAILED else "is no"))
    # If the answer only repeats the one statement that it cites, "that follows from" would add nothing.
    repeated = len(evidence) == 1 and told and _stated(decision, Symbol.say).lower() == told[0].text.lower()
    grounds = () if repeated else (say("that follows from"), _sources(decision, knowledge))
    negative = any(isinstance(node, Not) for node in walk(decision.conclusion.meanings[0].formula))
    expects_yes = bool(_EXPECTS_YES.match(decision.conclusion.text))
    verdict = opening(decision.verdict, negative=negative, expects_yes=expects_yes) if stated else []
    plan = plan_of(*verdict, Move(Act.CLAIM, spans, evidence, grounds, shown=bool(grounds)), verdict=decision.verdict)
    grounding = plan.grounding if evidence else GroundingSource.DEDUCTION
    return replace(plan, grounding=grounding, assumptions=decision.assumptions)


def _as_told(stated: str) -> Spans:
    """Spans for a fact that the user told, followed by "going by what you told me".

    The fact comes first so that a hedge can precede it. Its first word is a separate span, which can be capitalised.
    """
    first, _, rest = stated.partition(" ")
    return Span(Kind.NOUN, first), _verbatim(rest), COMMA, say("going by what you told me")


def _evidence(decision: Decision) -> tuple[Evidence, ...]:
    return tuple(cited for given in decision.used for cited in given.evidence)


def _sources(decision: Decision, knowledge: Knowledge) -> Span:
    return _verbatim(listed([given_text(given, knowledge) for given in decision.used]) or "its form alone")


def _would_settle(decision: Decision) -> list[Move]:
    return [note(say("it would be settled if"), _verbatim(decision.would_settle))] if decision.would_settle else []


def _stated(decision: Decision, words: Callable[..., str] = Symbol.to_user) -> str:
    """The decided conclusion as a statement, or "" if it is more than one fact about an individual or a class."""
    formula, holds = decision.conclusion.meanings[0].formula, decision.verdict is Verdict.ENTAILED
    while isinstance(formula, Not):
        formula, holds = formula.body, not holds

    def said(atom: Atom, holds: bool, *subject: str) -> str:
        terms = (decision.symbols[term].text for term in atom.terms[len(subject) :])
        return words(decision.symbols[atom.predicate], holds, *subject, *terms)

    if isinstance(formula, Atom):
        return said(formula, holds)
    if not (isinstance(formula, Quantified) and isinstance(formula.scope, Atom) and len(formula.scope.terms) == 1):
        return ""
    body = formula.body.body if isinstance(formula.body, Not) else formula.body
    if not isinstance(body, Atom) or body.terms[0] != formula.variable or any(one[0] == "?" for one in body.terms[1:]):
        return ""
    # The four corners of the square of opposition.
    general, affirmed = formula.universal == holds, (body is formula.body) == holds
    quantifier = ("every" if affirmed else "no") if general else ("some" if affirmed else "not every")
    return said(body, True, f"{quantifier} {decision.symbols[formula.scope.predicate].text}")


def _proof(decision: Decision) -> list[proofs.Step] | None:
    """None if there is no short proof, or no work is left to find one. The answer then gives its premises alone."""
    nodes, last = decision.solution.grounding.nodes, len(decision.givens)
    premises = [one for at in decision.solution.clash if at < last for one in proofs.instances(at, nodes[at])]
    formulas = (*(given.meaning.formula for given in decision.used), decision.conclusion.meanings[0].formula)
    try:
        if len(premises) >= 2000 or any(sum(isinstance(node, Iff) for node in walk(one)) >= 8 for one in formulas):
            return None
        return proofs.prove(premises, proofs.instances(last, nodes[last]))
    except OutOfWorkError:
        return None


def _steps(decision: Decision, knowledge: Knowledge) -> Iterator[Spans]:
    nodes, last, steps = decision.solution.grounding.nodes, len(decision.givens), _proof(decision)
    if not steps or len(steps) > _MAX_STEPS:
        return
    formatter, numbers = LiteralFormatter(decision), {step: at for at, step in enumerate(steps, start=1)}
    proved, supposed = ("true", "false") if decision.verdict is Verdict.ENTAILED else ("false", "true")
    direct = all(step.source not in (last, None) for step in steps[:-1]) and steps[-1].source == last and len(steps) > 1
    for step in steps:
        earlier = [f"({number})" for number in sorted(numbers[one] for one in step.uses)]
        found = formatter.describe(step.literal, supposed=step.source is None) if step.literal else ""
        given = None if step.source is None or step.source == last else decision.givens[step.source]
        if direct and step is steps[-1]:
            if len(earlier) > 1 or not isinstance(nodes[last], int):
                yield (say(f"from {listed(earlier)}: the conclusion is {proved}"),)
        elif step.source is None:
            yield say(f"so ({numbers[step.supposed]}) fails:" if step.supposed else "suppose that"), _verbatim(found)
        elif step.source == last and found and not earlier:
            yield say(f"suppose that the conclusion is {supposed}: then"), _verbatim(found)
        elif found and given and isinstance(given.meaning.formula, Atom | Not) and isinstance(nodes[step.source], int):
            yield say("it is assumed that" if given.assumed else "it is given that"), _verbatim(found)
        else:
            source = given_text(given, knowledge) if given else f"the conclusion's being {supposed}"
            sources = listed([*earlier, source])
            clash = say(f"there is a contradiction {'between' if earlier else 'in'}"), _verbatim(sources)
            yield (say("from"), _verbatim(f"{sources}: {found}")) if found else clash


def _counterexample(decision: Decision) -> Span:
    formatter, true = LiteralFormatter(decision), decision.solution.true or frozenset()
    asked = [node for node in walk(decision.conclusion.meanings[0].formula) if isinstance(node, Atom)]
    in_true_atoms = {term for number in true for term in formatter.atoms[number][1]}

    def fits(wanted: str, term: str) -> bool:
        return wanted == term or (wanted[0] == "?" and term in in_true_atoms)

    def is_asked(predicate: str, terms: Sequence[str]) -> bool:
        return any(atom.predicate == predicate and all(map(fits, atom.terms, terms)) for atom in asked)

    described = {number: atom for number, atom in formatter.atoms.items() if atom[0] in decision.symbols}
    shown = [
        number if number in true else -number
        for number, (predicate, terms) in described.items()
        if number in true or is_asked(predicate, terms) or not terms
    ]
    if not shown:
        symbols = decision.symbols.values()
        if symbols and all(one.kind == "noun" and one.arity == 1 and not one.tense for one in symbols):
            return _verbatim("; ".join(f"nothing is {one.said.partition(' is ')[2]}" for one in symbols))
        return _verbatim("nothing that is mentioned holds of anything")
    if len(shown) > _MAX_DETAILS:
        shown.sort(key=lambda literal: not is_asked(*described[abs(literal)]))
        rest = f"; and {len(shown) - _MAX_DETAILS} more details"
    else:
        shown.sort(key=lambda literal: (described[abs(literal)][1][:1], literal < 0))
        rest = "; and nothing else that is mentioned holds" * (len(shown) < len(described))
    return _verbatim("; ".join(map(formatter.describe, shown[:_MAX_DETAILS])) + rest)
