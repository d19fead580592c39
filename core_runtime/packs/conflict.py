"""A conflict, as a mastery report records it."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Literal, Self

from core_runtime.packs.canonical import digest
from core_runtime.text.sentences import TextSpan, marked_text
from core_runtime.workspace.validation import Model

ConflictKind = Literal["value", "denial", "hidden_edit", "facts", "judged"]


class ConflictSide(Model):
    """A sentence of the row `id`, under its `heading`. `marked`, the words that differ, lies within `text`."""

    id: str
    source: str
    heading: str
    text: str
    marked: tuple[TextSpan, ...] = ()

    @property
    def pack_id(self) -> str:
        return self.id.partition(":")[0]

    def runs(self) -> list[str]:
        """The text in pieces, of which every second one is marked."""
        cuts = [0, *(at for span in sorted(self.marked) for at in span), len(self.text)]
        return [self.text[start:end] for start, end in pairwise(cuts)]

    def describe(self) -> str:
        return f"{marked_text(self.text, self.marked)} ({self.source or self.id})"


class Conflict(Model):
    """One that `blocks` is sure. Any other is doubtful."""

    id: str
    kind: ConflictKind
    blocks: bool
    why: str
    sides: tuple[ConflictSide, ...]

    @classmethod
    def of(cls, kind: ConflictKind, why: str, sides: Iterable[ConflictSide], *covered: str, blocks: bool) -> Self:
        """Its id changes when either side is edited, and so a dismissal lapses."""
        sides = tuple(sides)
        said = sorted([side.id, side.heading, " ".join(side.text.split())] for side in sides)
        return cls(id=digest([said, list(covered)])[:12], kind=kind, blocks=blocks, why=why, sides=sides)

    def lines(self) -> list[str]:
        sides = (f"  {marked_text(side.text, side.marked)}\n    {side.source or side.id}" for side in self.sides)
        return [f"{self.id}  {'blocks' if self.blocks else 'doubtful'}: {self.why}", *sides]

    def describe(self) -> str:
        """On one line."""
        return f"conflict {self.id}: {' against '.join(side.describe() for side in self.sides)}. {self.why}"
