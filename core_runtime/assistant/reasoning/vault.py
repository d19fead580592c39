"""The vault: the statements that a user has made in one conversation, and the pack facts relevant to them."""

from collections.abc import Container, Iterator, Sequence
from itertools import permutations

from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import IS_A, Evidence, Fact, GroundingSource, Relation, Sense
from core_runtime.assistant.reading.budget import spend
from core_runtime.assistant.reading.logic.formula import (
    PERSON,
    TRUE,
    Atom,
    Formula,
    Meaning,
    Not,
    Proposition,
    Quantified,
    Symbol,
    children,
    converse,
    transitivity,
)
from core_runtime.assistant.reading.logic.symbols import relation_symbol, stems
from core_runtime.assistant.reasoning import chains
from core_runtime.assistant.reasoning.decision import Given, Premise, formulas_of
from core_runtime.assistant.reasoning.deduction import with_lexical_axioms
from core_runtime.assistant.reasoning.doubts import symbols_of
from core_runtime.assistant.reasoning.persons import assumed_persons, beyond_question
from core_runtime.assistant.reasoning.quick_consistency import Use, uniform_values, uses
from core_runtime.assistant.reasoning.solver import solve
from core_runtime.packs.canonical import digest

TOLD_SOURCE = "what you told me"
_MAX_LINKED = 40
_STEPS_A_LOOKUP = 12


def told(proposition: Proposition) -> Premise:
    """Pair a statement with its citation. The id is a digest of its text, so it does not depend on other turns."""
    cited = Evidence(
        f"told:{digest(proposition.text)[:12]}", "told", proposition.text, TOLD_SOURCE, GroundingSource.VAULT
    )
    return proposition, cited


class Vault:
    """Told statements, word for word, in the order of telling."""

    def __init__(self) -> None:
        self._told: dict[str, Premise] = {}
        self._names: set[str] = set()
        self._terms: dict[str, Symbol] = {}
        self._using: dict[Use, tuple[Formula, ...]] = {}

    def __len__(self) -> int:
        return len(self._told)

    def copy(self) -> "Vault":
        other = Vault()
        other._told, other._names = self._told.copy(), self._names.copy()
        other._terms, other._using = self._terms.copy(), self._using.copy()
        return other

    def without(self, statements: Sequence[Premise]) -> "Vault":
        other, dropped = Vault(), {cited.id for _, cited in statements}
        for key, premise in self._told.items():
            if key not in dropped:
                other.keep(premise)
        return other

    def keep(self, statement: Premise) -> None:
        meaning = statement[0].meanings[0]
        self._told[statement[1].id] = statement
        self._names.update(one.text for one in meaning.symbols if one.kind == "name")
        self._terms.update((one.key, one) for one in meaning.symbols if one.kind != "name")
        for formula in _with_axioms(meaning):
            for use in dict.fromkeys(uses(formula)):
                self._using[use] = (*self._using.get(use, ()), formula)

    def plainly_admits(self, proposition: Proposition, knowledge: Knowledge) -> bool:
        """Whether a quick check shows a sentence to be consistent with the vault and the packs. If not, it may be.

        It looks only at the statements that the sentence could go against, so most cost the same in a full vault.
        """
        meaning = proposition.meanings[0]
        new, own = _with_axioms(meaning), {one.key: one for one in meaning.symbols}
        if PERSON in own or PERSON in self._terms:
            new.insert(0, Atom(PERSON, ("?x",)))
        if (values := uniform_values(new, self._using)) is None:
            return False
        touched = [*own.values(), *(self._terms[key] for key in values if key in self._terms)]
        relations = {relation_symbol(one.wording).key for one in knowledge.relations if one is not IS_A}
        relations |= {relation_symbol(one.inverse).key for one in knowledge.relations if one.inverse}
        if relations.isdisjoint(values) and not _known(knowledge, touched):
            return True
        terms = list((self._terms | own).values())
        if len(_known(knowledge, terms)) > _MAX_LINKED:
            return False
        rules = formulas_of([*_members(meaning, knowledge), *_pack_rules(knowledge, terms, ())])
        return uniform_values([*new, *rules], self._using) is not None

    def holds(self, evidence: Evidence) -> bool:
        return evidence.id in self._told and self._told[evidence.id][1] == evidence

    def names(self, text: str) -> bool:
        """Whether something that was told uses this as the name of an individual."""
        return text in self._names

    def about(self, text: str) -> list[Premise]:
        """The statements that mention a term."""
        wanted = stems([term_key(text)])
        return [
            (said, cited)
            for said, cited in self._told.values()
            if wanted and any(wanted == stems([term_key(one.text)]) for one in said.meanings[0].symbols)
        ]

    def bearing_on(self, proposition: Proposition, knowledge: Knowledge) -> list[Premise]:
        """The statements that are linked to a sentence, by shared words or through the packs, however indirectly."""
        links = {key: _links(said, knowledge) for key, (said, _) in self._told.items()}
        by_link: dict[str, list[str]] = {}
        for key, words in links.items():
            for word in words:
                by_link.setdefault(word, []).append(key)
        pending, found = list(_links(proposition, knowledge)), set()
        for word in pending:
            for key in by_link.pop(word, ()):
                found.add(key)
                pending += links.pop(key, ())
        return [premise for key, premise in self._told.items() if key in found]


def _with_axioms(meaning: Meaning) -> list[Formula]:
    return [meaning.formula, *(axiom.formula for axiom in meaning.axioms if axiom.safe)]


def _links(proposition: Proposition, knowledge: Knowledge) -> set[str]:
    symbols = (one for meaning in proposition.meanings for one in meaning.symbols)
    links = {word for one in symbols for word in (one.stem, *stems([one.text.lower()]))}
    for symbol in proposition.meanings[0].symbols:
        spend(_STEPS_A_LOOKUP)
        for sense in knowledge.names.find(symbol.text):
            kinds = chains.reach(knowledge, sense, IS_A)
            spend(4 * len(kinds))
            links |= {kind.id for kind in kinds} | {
                other.id for kind in kinds for _, other in knowledge.exclusions.get(kind, ())
            }
    return links


def from_packs(knowledge: Knowledge, statements: Sequence[Premise], sentence: Proposition) -> list[Given]:
    """What the packs say of the terms in some statements and a sentence, as formulas that cite their chains."""
    in_statements = symbols_of([said.meanings[0] for said, _ in statements])
    return _pack_rules(knowledge, list((in_statements | symbols_of(sentence.meanings)).values()), in_statements)


def _known(knowledge: Knowledge, symbols: Sequence[Symbol]) -> list[tuple[Symbol, Sequence[Sense]]]:
    """The classes and kinds among `symbols` that the packs have entries for, with their senses."""
    terms = [one for one in symbols if one.kind in ("noun", "individual") and not one.tense]
    spend(_STEPS_A_LOOKUP * len(terms))
    return [(one, senses) for one in terms if (senses := knowledge.names.find(one.text))]


def _pack_rules(knowledge: Knowledge, symbols: Sequence[Symbol], in_statements: Container[str]) -> list[Given]:
    known = _known(knowledge, symbols)
    classes = [(one, senses) for one, senses in known if one.kind == "noun" and one.arity == 1][-_MAX_LINKED:]
    givens = []
    kinds = [(one, senses) for one, senses in known if one.kind == "individual" and not one.key.startswith("the ")]
    for (one, senses), (other, wider) in permutations([*classes, *kinds[-_MAX_LINKED:]], 2):
        # If a told statement uses an ambiguous word, the sense that it meant is unknown, so nothing is inferred to be a
        # member of that word's class.
        if other.arity == 1 and (link := _link(knowledge, senses, wider, unsure=other.key in in_statements)):
            member: Formula = Atom(other.key, ("?x" if one.arity else one.key,))
            member = member if link[0] else Not(member)
            rule = Quantified(True, "?x", Atom(one.key, ("?x",)), member, one.text) if one.arity else member
            givens.append(_cited(knowledge, rule, link[1]))
    for relation in dict.fromkeys(knowledge.relations):
        givens += _relation_rules(knowledge, relation, {one.key for one in symbols}, kinds)
    return givens


def _link(
    knowledge: Knowledge, senses: Sequence[Sense], wider: Sequence[Sense], *, unsure: bool
) -> tuple[bool, chains.Chain] | None:
    """(True, chain) if every one of `senses` is a kind of one of `wider`, (False, chain) if none can be, else None."""
    targets = chains.Targets(knowledge, IS_A, wider)
    under = [targets.held(sense)[:1] for sense in senses]
    if all(under) and not (unsure and len(wider) > 1):
        return True, tuple(dict.fromkeys(fact for (one,) in under for fact in one.chain))
    if not all(map(targets.all_fail, senses)):
        return None
    return False, targets.denials(senses)


def _relation_rules(
    knowledge: Knowledge, relation: Relation, keys: set[str], kinds: Sequence[tuple[Symbol, Sequence[Sense]]]
) -> Iterator[Given]:
    key, inverse = relation_symbol(relation.wording).key, relation_symbol(relation.inverse or relation.wording).key
    if relation is IS_A or not {key, inverse} & keys:
        return
    for holds, rule, what in (
        (relation.transitive, transitivity(key), "transitive"),
        (relation.symmetric, converse(key, key), "symmetric"),
        (relation.inverse, converse(key, inverse), f"the inverse of “{relation.inverse}”"),
    ):
        if holds:
            meaning = Meaning(rule, (relation_symbol(relation.wording),))
            yield Given(meaning, f"the packs' rule that “{relation.wording}” is {what}")
    for (one, senses), (other, targets) in permutations([kind for kind in kinds if len(kind[1]) == 1], 2):
        spend(10)
        if finding := chains.find(knowledge, senses[0], relation, targets[0]):
            atom = Atom(key, (one.key, other.key))
            yield _cited(knowledge, atom if finding.holds else Not(atom), finding.chain)


def _cited(knowledge: Knowledge, formula: Formula, chain: Sequence[Fact]) -> Given:
    text = "" if chain else "the packs' having one entry for both names"
    return Given(Meaning(formula), text, tuple(map(knowledge.cite, chain)))


def clash_with(statement: Premise, held: Sequence[Premise], knowledge: Knowledge) -> list[Given]:
    """A minimal contradictory set among a new statement, the `held` ones and the packs. Empty if there is none."""
    stated = [Given(said.meanings[0], said.text, (cited,)) for said, cited in held]
    stated += from_packs(knowledge, [*held, statement], statement[0])
    new = statement[0].meanings[0]
    stated[:0] = _members(new, knowledge)
    meanings = [*(given.meaning for given in stated), new]
    givens = [*with_lexical_axioms(stated, meanings), Given(new, statement[0].text, (statement[1],))]
    givens[:0] = beyond_question(assumed_persons(meanings), meanings, None)
    if solve(formulas_of(givens)).possible:
        return []
    return [givens[at] for at in solve(formulas_of(givens), explain="clash").clash]


def _members(meaning: Meaning, knowledge: Knowledge) -> list[Given]:
    """That each class in a sentence which a pack defines has members.

    Otherwise "No weir is a dam" would be consistent with "a weir is a dam", by there being no weirs.
    """
    kinds = [one for one in meaning.symbols if one.kind == "noun" and one.arity == 1 and knowledge.names.find(one.text)]
    return [
        Given(Meaning(Quantified(False, "?x", Atom(one.key, ("?x",)), TRUE)), f"there being {one.key}") for one in kinds
    ]


def denied_by(denial: Premise, vault: Vault, knowledge: Knowledge) -> list[Premise]:
    """The told statements that a denial goes against, each on its own."""
    said = denial[0].meanings[0].formula

    def is_denied(held: Premise) -> bool:
        rule = held[0].meanings[0].formula
        # "Dogs bark" and "Dogs do not bark" could both be true, were there no dogs.
        opposite = isinstance(rule, Quantified) and isinstance(said, Quantified) and rule.universal
        opposite = opposite and children(said) == (children(rule)[0], Not(children(rule)[1]))
        return opposite or any(held[1] in given.evidence for given in clash_with(denial, [held], knowledge))

    return list(filter(is_denied, vault.bearing_on(denial[0], knowledge)))
