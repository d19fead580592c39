"""Decides a claim about two senses from the packs, and gives the chain of facts that decides it.

A chain runs from sense to sense, never through a word, so it cannot pass from one meaning to another.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import IS_A, Fact, Relation, Sense
from core_runtime.assistant.reading.budget import spend
from core_runtime.assistant.reading.question import Question

Chain = tuple[Fact, ...]
_Exclusions = tuple[tuple[Fact, Sense], ...]
_STEPS_A_SEARCH = 10


@dataclass(frozen=True, slots=True)
class Finding:
    """That `subject relation object` holds, or that it does not."""

    subject: Sense
    relation: Relation
    object: Sense
    holds: bool
    chain: Chain


def neighbours(
    knowledge: Knowledge, sense: Sense, relation: Relation, *, backward: bool = False
) -> Iterator[tuple[Fact, Sense]]:
    """Yield each fact, negated or not, that relates `sense` to another sense, with that other sense.

    `sense` is the subject, or with `backward` the object. Symmetric and inverse relations are followed too.
    """
    stated, turned = (
        (knowledge.facts_to, knowledge.facts_from) if backward else (knowledge.facts_from, knowledge.facts_to)
    )
    for fact in stated(sense):
        if fact.relation.wording == relation.wording:
            yield fact, fact.subject if backward else fact.object
    if relation is not IS_A:
        for fact in turned(sense):
            said = fact.relation
            if said.inverse == relation.wording or (said.symmetric and said.wording == relation.wording):
                yield fact, fact.object if backward else fact.subject


def reach(knowledge: Knowledge, start: Sense, relation: Relation, *, backward: bool = False) -> dict[Sense, Chain]:
    """Map each sense that transitive facts lead to from `start` to a shortest chain. `start` maps to ()."""
    chains: dict[Sense, Chain] = {start: ()}
    frontier = [start]
    for sense in frontier:
        for fact, other in neighbours(knowledge, sense, relation, backward=backward):
            if fact.relation.transitive and not fact.negated and other not in chains:
                chains[other] = (fact, *chains[sense]) if backward else (*chains[sense], fact)
                frontier.append(other)
    return chains


def prove(knowledge: Knowledge, subject: Sense, relation: Relation, target: Sense) -> Chain | None:
    """The facts that show the relation to hold, or None."""
    for fact, other in neighbours(knowledge, subject, relation):
        if other is target and not fact.negated:
            return (fact,)
    if subject is target:
        return () if relation is IS_A else None
    return reach(knowledge, subject, relation).get(target) or inherited(
        knowledge, subject, relation, target, negated=False
    )


def inherited(
    knowledge: Knowledge, subject: Sense, relation: Relation, target: Sense, *, negated: bool
) -> Chain | None:
    """The chain by which `subject` inherits the claim from an is-a ancestor, if its relation is `inherited`."""
    for kind, chain in reach(knowledge, subject, IS_A).items() if relation is not IS_A else ():
        for fact in knowledge.facts_from(kind):
            said = (fact.relation.wording, fact.object, fact.negated)
            if fact.relation.inherited and said == (relation.wording, target, negated):
                return (*chain, fact)
    return None


def disprove(knowledge: Knowledge, subject: Sense, relation: Relation, target: Sense) -> Chain | None:
    """The facts that show the relation not to hold, or None. Absence shows nothing."""
    onward = reach(knowledge, target, relation)
    if relation is IS_A:
        for kind, chain in reach(knowledge, subject, IS_A).items():
            for fact, excluded in knowledge.exclusions.get(kind, ()):
                if excluded in onward:
                    return (*chain, *onward[excluded], fact)
        return None
    # For a transitive R: given "a R subject" and "target R c", the claim would imply "a R c". So a fact that denies "a
    # R c" disproves the claim.
    for earlier, chain in reach(knowledge, subject, relation, backward=True).items():
        for fact, other in neighbours(knowledge, earlier, relation):
            if fact.negated and other in onward:
                return (*chain, *onward[other], fact)
    return inherited(knowledge, subject, relation, target, negated=True)


def overturned(knowledge: Knowledge, denial: Fact) -> Chain | None:
    """The facts that contradict a negated or disjointness fact, for its terms or their subkinds. None if none do."""
    if denial.excludes:
        one, other = (reach(knowledge, end, IS_A, backward=True) for end in (denial.subject, denial.object))
        return next(((*chain, *other[kind]) for kind, chain in one.items() if kind in other), None)
    if not denial.negated:
        return None
    denied = (
        reach(knowledge, denial.subject, IS_A, backward=True) if denial.relation.inherited else {denial.subject: ()}
    )
    proofs = ((chain, prove(knowledge, kind, denial.relation, denial.object)) for kind, chain in denied.items())
    return next(((*chain, *proof) for chain, proof in proofs if proof is not None), None)


def find(knowledge: Knowledge, subject: Sense, relation: Relation, target: Sense) -> Finding | None:
    if (chain := prove(knowledge, subject, relation, target)) is not None:
        return Finding(subject, relation, target, True, chain)
    if (chain := disprove(knowledge, subject, relation, target)) is not None:
        return Finding(subject, relation, target, False, chain)
    return None


class Targets:
    """The senses of a claim's object. Each subject is checked against them all without trying every pair."""

    def __init__(self, knowledge: Knowledge, relation: Relation, senses: Sequence[Sense]) -> None:
        self._knowledge, self._relation = knowledge, relation
        self._order = {sense: at for at, sense in enumerate(senses)}
        self._excluding: dict[_Exclusions, bool] = {}

    def held(self, subject: Sense) -> list[Finding]:
        """A finding for each target that the relation holds of, in the order of the targets."""
        knowledge, relation = self._knowledge, self._relation
        near = set(self._order) if len(self._order) == 1 else self._near(subject) & self._order.keys()
        spend(_STEPS_A_SEARCH * (1 + len(near)))
        found = (find(knowledge, subject, relation, one) for one in sorted(near, key=self._order.__getitem__))
        return [finding for finding in found if finding and finding.holds]

    def all_fail(self, subject: Sense) -> bool:
        """Whether the packs show that the relation holds of none of the targets."""
        if self._relation is not IS_A:
            return not self.held(subject) and self._all_disproved(subject)
        excluded = self._exclusions(subject)
        if excluded not in self._excluding:
            self._excluding[excluded] = bool(excluded) and self._all_disproved(subject)
        return self._excluding[excluded] and not self.held(subject)

    def denials(self, subjects: Sequence[Sense]) -> Chain:
        """The facts that show no subject to be a kind of any target. `all_fail` holds of each subject."""
        facts: dict[Fact, None] = {}
        # Subjects under the same exclusions need each target's side of the chain only once.
        needed: dict[_Exclusions, list[Sense]] = {}
        for subject in subjects:
            exclusions, by_exclusion = self._exclusions(subject), dict[Chain, Sense]()
            for target in needed.get(exclusions, self._order):
                spend(_STEPS_A_SEARCH)
                chain = disprove(self._knowledge, subject, IS_A, target) or ()
                facts.update(dict.fromkeys(chain))
                by_exclusion.setdefault(chain[-1:], target)
            needed[exclusions] = list(by_exclusion.values())
        return tuple(facts)

    def _exclusions(self, subject: Sense) -> _Exclusions:
        kinds = reach(self._knowledge, subject, IS_A)
        return tuple(pair for kind in kinds for pair in self._knowledge.exclusions.get(kind, ()))

    def _near(self, subject: Sense) -> set[Sense]:
        """Every sense that `prove` could arrive at."""
        knowledge = self._knowledge
        near = {other for _, other in neighbours(knowledge, subject, self._relation)}
        near.update(fact.object for kind in reach(knowledge, subject, IS_A) for fact in knowledge.facts_from(kind))
        near.update(reach(knowledge, subject, self._relation))
        spend(len(near))
        return near

    def _all_disproved(self, subject: Sense) -> bool:
        for target in self._order:
            spend(_STEPS_A_SEARCH)
            if disprove(self._knowledge, subject, self._relation, target) is None:
                return False
        return True


def settle(knowledge: Knowledge, question: Question) -> Sequence[Finding]:
    """Decide a claim whose terms may each have several senses.

    Returns no finding if the packs leave it open, and one if they decide it: it holds if it holds for some pair of
    senses, and fails only if it fails for all. Returns two if it holds for one sense of the subject and fails for
    another.
    """
    assert question.relation is not None
    subjects, targets = (term.senses for term in question.terms)
    table = Targets(knowledge, question.relation, targets)
    held = [finding for subject in subjects for finding in table.held(subject)]
    failing = (subject for subject in subjects if table.all_fail(subject))
    if not held and not all(map(table.all_fail, subjects)):
        return []
    failed = [find(knowledge, subject, question.relation, targets[0]) for subject in islice(failing, 1)]
    return [*sorted(held, key=lambda finding: len(finding.chain))[:1], *filter(None, failed)]
