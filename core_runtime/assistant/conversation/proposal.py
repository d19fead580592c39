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
    """It names each row by the first id in its line of successors, so that it outlives a release or a rollback.

    `text` and `replaces` are for a reviewer to read.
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

    @cached_property
    def id(self) -> str:
        """The same correction has the same id, whoever makes it."""
        content = {key: value for key, value in asdict(self).items() if value and key not in ("text", "replaces")}
        return digest(content)[:12]

    @property
    def row_id(self) -> str:
        """The id of its row within a teaching pack."""
        return f"proposal-{self.id}"

    @property
    def topic(self) -> tuple[str, ...]:
        """What rival proposals have in common."""
        return (term_key(self.term),) if self.kind == "entry" else (self.subject, self.wording, self.object)

    def held_in(self, knowledge: Knowledge) -> Row | None:
        """Its accepted row, or whatever has superseded that since."""
        teaching = (pack.id for pack in knowledge.packs.values() if pack.model.role == "teaching")
        return next(filter(None, (knowledge.latest(f"{pack_id}:{self.row_id}") for pack_id in teaching)), None)

    def against(self, knowledge: Knowledge) -> OverlayRow | None:
        """Its stand-in row, and the row that it would replace now. None if what it is about is not mounted."""
        row = (f"proposal:{self.id}", "", GroundingSource.VAULT, 0, PROPOSED_SOURCE, 1.0)
        if self.kind == "entry":
            old = knowledge.latest(self.supersedes) if self.supersedes else None
            new = Sense(*row, self.term, self.gloss, None, self.noun_class, None, (), (), (), ())
            if not isinstance(old, Sense):
                return new, None
            kept = ("lemma", "pos", "noun_class", "plural", "aliases", "domains", "examples", "steps")
            return replace(new, **{name: getattr(old, name) for name in kept}), old
        subject, target = knowledge.latest(self.subject), knowledge.latest(self.object)
        relation = next((one for one in knowledge.relations if one.wording == self.wording), None)
        if not (isinstance(subject, Sense) and isinstance(target, Sense) and relation):
            return None
        found = chains.find(knowledge, subject, relation, target)
        opposed = found.chain[0] if found and found.holds == self.negated and len(found.chain) == 1 else None
        # A fact that is inherited or implied is about other terms too, so no one correction replaces it.
        direct = opposed and {opposed.subject, opposed.object} == {subject, target}
        return Fact(*row, subject, relation, target, self.negated, None), opposed if direct else None

    def written(self, knowledge: Knowledge, source: str) -> dict[str, Any]:
        """Its row as a teaching pack holds it. What it is about must be in the knowledge."""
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
        fields = {"id": self.row_id, **fields, "source": source, "supersedes": old and old.id}
        return {key: value for key, value in fields.items() if value}


def overlay(knowledge: Knowledge, proposals: Iterable[Proposal]) -> Overlay | None:
    """The knowledge with the proposals that it does not hold yet laid over it, or None if there are none.

    Of several that are pending on one row, the last is what the conversation now says.
    """
    accepted, pending = set(), {}
    for proposal in proposals:
        if held := proposal.held_in(knowledge):
            accepted.add(held)
        elif rows := proposal.against(knowledge):
            pending[proposal.topic, rows[1] if proposal.kind == "entry" else None] = rows
    return Overlay(knowledge, list(pending.values()), accepted) if pending else None
