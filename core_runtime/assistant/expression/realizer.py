"""Turns a plan into sentences, and sentences into a string."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from core_runtime.assistant.expression.plan import APPROXIMATE, DRAFT, SPECULATIVE, Act, Move, Plan
from core_runtime.assistant.expression.spans import COLON, COMMA, Kind, Span, Spans, say, sentence
from core_runtime.assistant.knowledge.rows import GroundingSource


class Sentence(NamedTuple):
    """One sentence of an answer, still as spans.

    `label` is printed before it: a sense number, or a marker such as "[approximate]". `act` is None for a provenance
    tag.
    """

    spans: Spans
    act: Act | None = None
    depth: int = 0
    label: str = ""
    capital: bool = True

    def text(self) -> str:
        text = sentence(self.spans, capital=self.capital)
        return f"{self.label} {text}" if self.label else text


def realize(plan: Plan, *, draft: bool = False) -> list[Sentence]:
    sentences = [Sentence(_spans(move), move.act, move.depth, move.label) for move in plan.moves]
    if plan.speculative:
        # Drop the opening "Yes." or "No.", which would state the proposal without the speculative marker.
        sentences = [
            one._replace(label=f"{one.label} {SPECULATIVE}".strip()) if move.speculative else one
            for one, move in zip(sentences, plan.moves, strict=True)
            if move.act is not Act.VERDICT
        ]
    if draft or plan.approximate:
        marks = " ".join([DRAFT] * draft + [APPROXIMATE] * plan.approximate)
        sentences[0] = sentences[0]._replace(label=f"{marks} {sentences[0].label}".strip())
    return sentences + _provenance(plan)


def _spans(move: Move) -> Spans:
    spans = move.spans
    if move.shown:
        link = (COMMA, say("because")) if "warrant" in move.frames else (COLON,)
        spans = (*spans, *link, *move.grounds)
    return (Span(Kind.MARKER, move.hedge), *spans) if move.hedge else spans


def _provenance(plan: Plan) -> list[Sentence]:
    """One tag for each pack that a claim rests on. The first claim's pack comes last, where it ends the answer."""
    depths: dict[tuple[GroundingSource, str], int] = {}
    for move in plan.moves:
        for row in move.evidence if move.claims else ():
            if row.pack_id:
                origin = row.grounding, row.pack_id
                if origin not in depths or move.depth < depths[origin]:
                    depths[origin] = move.depth
    others: list[Sentence] = []
    last: list[Sentence] = []
    for (source, pack_id), depth in reversed(depths.items()):
        (last if source is plan.grounding else others).append(_tag(source, pack_id, depth))
    return others + last


@lru_cache(maxsize=1024)
def _tag(source: GroundingSource, pack_id: str, depth: int) -> Sentence:
    return Sentence((Span(Kind.PROVENANCE, f"{source.value}-grounded ({pack_id})"),), depth=depth)


def render(sentences: Iterable[Sentence]) -> str:
    """What follows a text of several lines starts a new one, so that it is not taken for part of the last item."""
    parts: list[str] = []
    for one in sentences:
        text = one.text()
        parts += text, "\n" if "\n" in text else " "
    return "".join(parts[:-1])
