"""A proposal: the row that a correction would add, and the row that it would replace."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Literal

from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.overlay import Overlay, OverlayRow
from core_runtime.assistant.knowledge.rows import Fact, GroundingSource, Row, Sense
from core_runtime.assistant.reasoning import chains
from core_runtime.packs.canonical import digest

PROPOSED_SOURCE = "your correction"


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """A user's correction, as a knowledge row that awaits review.

    It refers to an existing row by its original id, from before any superseding, so the reference stays valid across
    releases and rollbacks. `text` and `replaces` are for a reviewer to read. `names` is the entry's
    lemma and aliases, if it changes any.
    """

    kind: Literal["entry", "fact"]
    term: str
    text: str
    supersedes: str | None = None
    replaces: str | None = None
    gloss: str = ""
    noun_class: str | None = None
    subject: str = ""
    wording: str = ""
    object: str = ""
    negated: bool = False
    names: tuple[str, ...] = ()

    @cached_property
    def id(self) -> str:
        """A digest of the content, so the same correction has the same id whoever makes it."""
        content = {key: value for key, value in asdict(self).items() if value and key not in ("text", "replaces")}
        return digest(content)[:12]

    @property
    def row_id(self) -> str:
        """The id of its row within a teaching pack."""
        return f"proposal-{self.id}"

    @property
    def topic(self) -> tuple[str, ...]:
        """The term or the claim that it is about. Proposals with the same topic are rivals."""
        return (term_key(self.term),) if self.kind == "entry" else (self.subject, self.wording, self.object)

    def held_in(self, knowledge: Knowledge) -> Row | None:
        """The row that it was accepted as, or that row's latest successor. None if no teaching pack has it."""
        teaching = (pack.id for pack in knowledge.packs.values() if pack.model.role == "teaching")
        return next(filter(None, (knowledge.latest(f"{pack_id}:{self.row_id}") for pack_id in teaching)), None)

    def against(self, knowledge: Knowledge) -> OverlayRow | None:
        """The proposal as an in-memory row, and the existing row, if any, that it would replace.

        None if it is a fact whose terms or relation are not in `knowledge`.
        """
        row = (f"proposal:{self.id}", "", GroundingSource.VAULT, 0, PROPOSED_SOURCE, 1.0)
        if self.kind == "entry":
            old = knowledge.latest(self.supersedes) if self.supersedes else None
            new = Sense(*row, self.term, self.gloss, None, self.noun_class, None, (), (), (), ())
            if not isinstance(old, Sense):
                return new, None
            kept = ("lemma", "pos", "noun_class", "plural", "aliases", "domains", "examples", "steps", "attributes")
            new = replace(new, **{name: getattr(old, name) for name in kept})
            return replace(new, lemma=self.names[0], aliases=self.names[1:]) if self.names else new, old
        subject, target = knowledge.latest(self.subject), knowledge.latest(self.object)
        relation = next((one for one in knowledge.relations if one.wording == self.wording), None)
        if not (isinstance(subject, Sense) and isinstance(target, Sense) and relation):
            return None
        found = chains.find(knowledge, subject, relation, target)
        opposed = found.chain[0] if found and found.holds == self.negated and len(found.chain) == 1 else None
        # A fact that is inherited or implied is about other terms too, so no one correction replaces it.
        direct = opposed and {opposed.subject, opposed.object} == {subject, target}
        return Fact(*row, subject, relation, target, self.negated, None), opposed if direct else None

    def laid_over(self, knowledge: Knowledge) -> tuple[Overlay, Sense | Fact]:
        """The knowledge with this proposal's row, and that row. `against` must not be None."""
        rows = self.against(knowledge)
        assert rows is not None
        return Overlay(knowledge, [rows]), rows[0]

    def written(self, knowledge: Knowledge, source: str) -> dict[str, Any]:
        """The JSON row to write to a teaching pack. The caller has checked that `against` is not None."""
        rows = self.against(knowledge)
        assert rows is not None
        new, old = rows
        fields: dict[str, Any]
        if isinstance(new, Fact):
            fields = {"subject": self.subject, "relation": new.relation.id, "object": self.object}
            fields["negated"] = new.negated
        else:
            fields = {"lemma": new.lemma, "gloss": new.gloss, "pos": new.pos, "noun_class": new.noun_class}
            fields |= {"plural": new.plural, "aliases": list(new.aliases), "semantic_domains": list(new.domains)}
            fields |= {"examples": list(new.examples), "steps": list(new.steps)}
            fields["attributes"] = [{"name": name, "value": value} for name, value in new.attributes]
        fields = {"id": self.row_id, **fields, "source": source, "supersedes": old and old.id}
        return {key: value for key, value in fields.items() if value}


def overlay(knowledge: Knowledge, proposals: Iterable[Proposal]) -> Overlay | None:
    """The knowledge plus the proposals that it does not contain yet, or None if there are no such proposals.

    If several would replace the same row, the last one wins.
    """
    accepted, pending = set(), {}
    for proposal in proposals:
        if held := proposal.held_in(knowledge):
            accepted.add(held)
        elif rows := proposal.against(knowledge):
            pending[proposal.topic, rows[1] if proposal.kind == "entry" else None] = rows
    return Overlay(knowledge, list(pending.values()), accepted) if pending else None
