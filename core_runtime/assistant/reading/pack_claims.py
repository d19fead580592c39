"""Claims in the packs' own terms as logic, for terms that the grammar would take apart or could not read."""

from core_runtime.assistant.english.lexicon import FUNCTION_WORDS
from core_runtime.assistant.english.nouns import is_known_noun
from core_runtime.assistant.knowledge.rows import IS_A
from core_runtime.assistant.reading.logic.formula import Atom, Meaning, Not, Proposition, Quantified, Symbol
from core_runtime.assistant.reading.logic.symbols import individual, noun, relation_symbol
from core_runtime.assistant.reading.logic.tokens import is_plural
from core_runtime.assistant.reading.question import Question, Term
from core_runtime.text.sentences import TextSpan


def between_kinds(prompt: str, span: TextSpan, claim: Question | None) -> Proposition | None:
    """Read a claim in a pack relation other than is-a, such as "a rotor is part of a pump", as one atom.

    Each term becomes a constant for the kind, as in the pack's own facts. None if the claim does not fit that form.
    """
    if not claim or not claim.relation or claim.relation is IS_A or len(claim.unknown) == 2:
        return None
    text = prompt[span[0] : span[1]]
    if not claim.terms[0].senses and is_plural(claim.terms[0].text.lower()):
        return None
    unknown = [term.text.lower() for term in claim.unknown]
    if any(not FUNCTION_WORDS.isdisjoint(name.split()) or f"the {name}" in text.lower() for name in unknown):
        return None
    ends, relation = [_kind(term) for term in claim.terms], relation_symbol(claim.relation.wording)
    atom = Atom(relation.key, tuple(end.key for end in ends))
    return Proposition(
        " ".join(text.split()), span, (Meaning(Not(atom) if claim.negated else atom, (relation, *ends)),)
    )


def _kind(term: Term) -> Symbol:
    name = term.senses[0].lemma if len(term.senses) == 1 else term.text
    name = name.lower() if is_known_noun(name.lower()) and not term.span[0] else name
    return individual(name.lower(), name)


def between_classes(prompt: str, span: TextSpan, claim: Question) -> Proposition:
    """An is-a claim about two known terms."""
    one, other = (noun((term.senses[0].lemma.lower(),), (term.senses[0].lemma,)) for term in claim.terms)
    member = Atom(other.key, ("?1",))
    formula = Quantified(True, "?1", Atom(one.key, ("?1",)), Not(member) if claim.negated else member, one.text)
    return Proposition(" ".join(prompt[span[0] : span[1]].split()), span, (Meaning(formula, (one, other)),))
