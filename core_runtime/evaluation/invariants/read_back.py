"""The reader can read back every unhedged fact sentence that the realizer writes."""

from collections.abc import Iterator
from functools import cache
from itertools import product

from core_runtime.assistant.expression import clauses
from core_runtime.assistant.expression.spans import sentence
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import DISJOINT_WITH, IS_A, Relation, Sense
from core_runtime.assistant.reading.assertions import Statement
from core_runtime.assistant.reading.reader import Reader
from core_runtime.evaluation.derived_cases import spread
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.invariant import HELD, Observation, on_context
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.loader import build_pack
from core_runtime.packs.models.grammar import NounClass

_TERMS = {
    NounClass.COUNT: ("weir", "hour meter"),
    NounClass.MASS: ("silt", "drinking water"),
    NounClass.PLURAL: ("rapids", "terms and conditions"),
    NounClass.NAME: ("Teddington", "Loch Ness"),
    NounClass.UNIQUE: ("equator", "speed of light"),
}
_WORDINGS = ("causes", "carries", "depends on", "has", "is measured in", "can replace")

Construction = tuple[Sense, Relation, Sense, bool]


@cache
def inventory() -> tuple[Reader, list[Construction]]:
    """Every class of subject and of object, with every shape of wording, affirmed and denied."""
    entries = [{"id": term, "lemma": term, "noun_class": name} for name, terms in _TERMS.items() for term in terms]
    entries += [{"id": verb, "lemma": verb, "pos": "verb"} for verb in ("dredge", "open a sluice")]
    relations = {f"r{at}": {"wording": wording} for at, wording in enumerate(_WORDINGS)}
    knowledge = Knowledge([build_pack(KNOWLEDGE, {"pack_id": "inventory", "relations": relations}, entries=entries)])
    every = product(knowledge.senses[::2], knowledge.relations, knowledge.senses[1::2], (False, True))
    return Reader(knowledge), [one for one in every if not (one[1] is DISJOINT_WITH and one[3])]


def _read_back(reader: Reader, construction: Construction) -> Observation:
    subject, relation, target, negated = construction
    written = sentence(clauses.claim_clause(subject, relation, target, negated))
    meant = (IS_A.wording, True) if relation is DISJOINT_WITH else (relation.wording, negated)
    reading = reader.read(written)
    claim = reading.claims[0] if isinstance(reading, Statement) and len(reading.claims) == 1 else None
    if not (claim and claim.relation):
        return Observation(f"{written!r} is not read as a fact about known terms")
    same = (
        (claim.relation.wording, claim.negated) == meant
        and subject in claim.terms[0].senses
        and target in claim.terms[1].senses
    )
    return HELD if same else Observation(f"{written!r} is read as {claim.signature()}")


@on_context()
def reader_reads_back_fact_sentences(context: EvalContext) -> Iterator[Observation]:
    """Every construction in which the realizer states a fact is read back as that fact."""
    reader, constructions = inventory()
    return (
        _read_back(reader, one) for one in (spread(constructions, 40) if context.scope == "smoke" else constructions)
    )
