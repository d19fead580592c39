"""The vault: the statements that a user has made in one conversation, and the pack facts relevant to them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import IS_A, Evidence, Fact, GroundingSource, Relation, Sense
from core_runtime.assistant.reading.logic.formula import (
    TRUE,
    And,
    Atom,
    Formula,
    Meaning,
    Not,
    Proposition,
    Quantified,
    Symbol,
    always,
)
from core_runtime.assistant.reading.logic.symbols import relation_symbol, stems
from core_runtime.assistant.reasoning import chains
from core_runtime.assistant.reasoning.decision import Given, Premise
from core_runtime.assistant.reasoning.deduction import with_lexical_axioms
from core_runtime.assistant.reasoning.doubts import symbols_of
from core_runtime.assistant.reasoning.solver import solve
from core_runtime.packs.canonical import digest

TOLD_SOURCE = "what you told me"
_MAX_LINKED = 40


def told(proposition: Proposition) -> Premise:
    """Pair a statement with its citation. The id is a digest of its text, so it does not depend on other turns."""
    cited = Evidence(
        f"told:{digest(proposition.text)[:12]}", "told", proposition.text, TOLD_SOURCE, GroundingSource.VAULT
    )
    return proposition, cited


def _words(proposition: Proposition) -> set[str]:
    return {
        word
        for meaning in proposition.meanings
        for one in meaning.symbols
        for word in (one.stem, *stems([one.text.lower()]))
    }


class Vault:
    """Told statements, word for word, in the order of telling."""

    def __init__(self) -> None:
        self._told: dict[str, Premise] = {}
        self._names: set[str] = set()

    def __len__(self) -> int:
        return len(self._told)

    def keep(self, premises: Sequence[Premise]) -> None:
        if premises:
            self._told |= {cited.id: (proposition, cited) for proposition, cited in premises}
            symbols = (one for said, _ in self._told.values() for one in said.meanings[0].symbols)
            self._names = {one.text for one in symbols if one.kind == "name"}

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
        reached, found = _links(proposition, knowledge), {}
        waiting = {key: _links(said, knowledge) for key, (said, _) in self._told.items()}
        while linked := [key for key, words in waiting.items() if not reached.isdisjoint(words)]:
            for key in linked:
                reached |= waiting.pop(key)
                found[key] = self._told[key]
        return [premise for key, premise in self._told.items() if key in found]


def _links(proposition: Proposition, knowledge: Knowledge) -> set[str]:
    links = _words(proposition)
    for symbol in proposition.meanings[0].symbols:
        for sense in knowledge.names.find(symbol.text):
            kinds = chains.reach(knowledge, sense, IS_A)
            links |= {kind.id for kind in kinds} | {
                other.id for kind in kinds for _, other in knowledge.exclusions.get(kind, ())
            }
    return links


def from_packs(knowledge: Knowledge, statements: Sequence[Premise], sentence: Proposition) -> list[Given]:
    """What the packs say of the terms in some statements and a sentence, as formulas that cite their chains."""
    in_statements = symbols_of([said.meanings[0] for said, _ in statements])
    symbols = list((in_statements | symbols_of(sentence.meanings)).values())
    known = [(one, senses) for one in symbols if not one.tense and (senses := knowledge.names.find(one.text))]
    classes = [(one, senses) for one, senses in known if one.kind == "noun" and one.arity == 1][-_MAX_LINKED:]
    givens = []
    kinds = [(one, senses) for one, senses in known if one.kind == "individual" and not one.key.startswith("the ")]
    for (one, senses), (other, wider) in permutations([*classes, *kinds[-_MAX_LINKED:]], 2):
        # If a told statement uses an ambiguous word, the sense that it meant is unknown, so nothing is inferred to be a
        # member of that word's class.
        if other.arity == 1 and (link := _link(knowledge, senses, wider, unsure=other.key in in_statements)):
            member: Formula = Atom(other.key, ("?x" if one.arity else one.key,))
            member = member if link[0] else Not(member)
            givens.append(
                _cited(
                    knowledge,
                    Quantified(True, "?x", Atom(one.key, ("?x",)), member, one.text) if one.arity else member,
                    link[1],
                )
            )
    for relation in dict.fromkeys(knowledge.relations):
        givens += _relation_rules(knowledge, relation, {one.key for one in symbols}, kinds)
    return givens


def _link(
    knowledge: Knowledge, senses: Sequence[Sense], wider: Sequence[Sense], *, unsure: bool
) -> tuple[bool, chains.Chain] | None:
    """(True, chain) if every one of `senses` is a kind of one of `wider`, (False, chain) if none can be, else None."""
    table = [[chains.find(knowledge, sense, IS_A, other) for other in wider] for sense in senses]
    under = [next((one for one in row if one and one.holds), None) for row in table]
    if all(under) and not (unsure and len(wider) > 1):
        return True, tuple(dict.fromkeys(fact for one in under if one for fact in one.chain))
    if all(one and not one.holds for row in table for one in row):
        return False, tuple(dict.fromkeys(fact for row in table for one in row if one for fact in one.chain))
    return None


def _relation_rules(
    knowledge: Knowledge, relation: Relation, keys: set[str], kinds: Sequence[tuple[Symbol, Sequence[Sense]]]
) -> Iterator[Given]:
    key, inverse = relation_symbol(relation.wording).key, relation_symbol(relation.inverse or relation.wording).key
    if relation is IS_A or not {key, inverse} & keys:
        return
    meaning = Meaning(TRUE, (relation_symbol(relation.wording),))
    forth, rules = Atom(key, ("?x", "?y")), []
    if relation.transitive:
        rules.append((always(And((forth, Atom(key, ("?y", "?z")))), Atom(key, ("?x", "?z")), "?x ?y ?z"), "transitive"))
    if relation.symmetric:
        rules.append((always(forth, Atom(key, ("?y", "?x")), "?x ?y"), "symmetric"))
    if relation.inverse:
        rules.append((always(forth, Atom(inverse, ("?y", "?x")), "?x ?y"), f"the inverse of “{relation.inverse}”"))
    yield from (
        Given(replace(meaning, formula=rule), f"the packs' rule that “{relation.wording}” is {what}")
        for rule, what in rules
    )
    for (one, senses), (other, targets) in permutations([kind for kind in kinds if len(kind[1]) == 1], 2):
        if finding := chains.find(knowledge, senses[0], relation, targets[0]):
            atom = Atom(key, (one.key, other.key))
            yield _cited(knowledge, atom if finding.holds else Not(atom), finding.chain)


def _cited(knowledge: Knowledge, formula: Formula, chain: Sequence[Fact]) -> Given:
    return Given(
        Meaning(formula),
        "" if chain else "the packs' having one entry for both names",
        tuple(map(knowledge.cite, chain)),
    )


def clash_with(statement: Premise, held: Sequence[Premise], knowledge: Knowledge) -> list[Given]:
    """A minimal contradictory set among a new statement, the `held` ones and the packs. Empty if there is none."""
    stated = [Given(said.meanings[0], said.text, (cited,)) for said, cited in held]
    stated += from_packs(knowledge, [*held, statement], statement[0])
    new = statement[0].meanings[0]
    # Assume that each class which a pack defines has members. Otherwise "No weir is a dam" would be consistent with "a
    # weir is a dam", by there being no weirs.
    kinds = [one for one in new.symbols if one.kind == "noun" and one.arity == 1 and knowledge.names.find(one.text)]
    stated[:0] = [
        Given(Meaning(Quantified(False, "?x", Atom(one.key, ("?x",)), TRUE)), f"there being {one.key}") for one in kinds
    ]
    givens = with_lexical_axioms(stated, [*(given.meaning for given in stated), new])
    solution = solve([*(given.meaning.formula for given in givens), new.formula], explain=True)
    return [givens[at] if at < len(givens) else Given(new, statement[0].text, (statement[1],)) for at in solution.clash]
