"""Applies a rhetorical style: adds evidence, warrants, concessions and hedges to each claim of a plan."""

from dataclasses import replace

from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.assistant.expression.clauses import fact_clause
from core_runtime.assistant.expression.definitions import stipulation
from core_runtime.assistant.expression.plan import Act, Move, Plan
from core_runtime.assistant.expression.spans import COMMA, Kind, Span, Spans, phrase, quote, say
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Fact
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.packs.models.rhetorical_style import RhetoricalStyle


class Style:
    """One mounted style. It uses each permitted frame that a row supports, and refuses if a required move has none."""

    def __init__(self, pack: RhetoricalStyle) -> None:
        self.id = pack.pack_id
        self.frames = frozenset(pack.permitted_frames) - frozenset(pack.forbidden_moves)
        self._required = frozenset(pack.required_moves_per_claim)
        self._never_bare = "bare_assertion" in pack.forbidden_moves
        self._may_cite = "evidence" not in pack.forbidden_moves
        if "bare_assertion" in self._required:
            self.frames -= {"warrant"}

    def apply(self, plan: Plan, knowledge: Knowledge) -> Plan | Refusal:
        if not (self.frames or self._required or self._never_bare):
            return plan
        moves: list[Move] = []
        for move in plan.moves:
            styled = self._style_claim(move, knowledge) if move.claims else [move]
            if isinstance(styled, Refusal):
                return styled
            moves += styled
        return replace(plan, moves=tuple(moves))

    def _style_claim(self, claim: Move, knowledge: Knowledge) -> list[Move] | Refusal:
        if claim.sense and "definitional_move" in self.frames:
            claim = replace(claim, spans=stipulation(claim.sense), clause=(), frames=("definitional_move",))
        warrant = self._warrant(claim) if "warrant" in self.frames else ()
        asides = [*self._concessions(claim, knowledge), *self._hedges(claim)]
        cites = "evidence" in self._required or (self._never_bare and not warrant and self._may_cite)
        made = {frame for move in asides for frame in move.frames} | ({"warrant"} if warrant else set())
        if missing := sorted(self._required & {"warrant", "concession", "hedge"} - made):
            return self._unsatisfied(claim, missing[0])
        if self._never_bare and not (warrant or cites):
            return self._unsatisfied(claim, "warrant")

        sources = _sources(claim) if cites else ()
        if warrant and claim.grounds:
            return [replace(claim, shown=True, frames=(*claim.frames, "warrant")), *_support(claim, sources), *asides]
        if warrant:
            sources = (*sources, COMMA, say("and")) if sources else ()
            return [claim, *_support(claim, (*sources, *warrant), "warrant"), *asides]
        return [claim, *_support(claim, sources), *asides]

    def _warrant(self, claim: Move) -> Spans:
        """Why a claim holds: its row's reason or its proof.

        Failing those, a style that requires a warrant appeals to the cited source, unless any evidence is unreviewed.
        """
        if claim.grounds:
            return claim.grounds
        if "warrant" not in self._required or not claim.evidence or any(row.unreviewed for row in claim.evidence):
            return ()
        if claim.act is Act.DEFINITION:
            return (say("the definition holds because the cited source fixes the term's use"),)
        return (say("the claim holds because the cited source states it directly"),)

    def _concessions(self, claim: Move, knowledge: Knowledge) -> list[Move]:
        moves = []
        for row in claim.evidence if "concession" in self.frames else ():
            for objection in map(knowledge.row, row.disputed_by):
                assert isinstance(objection, Fact)
                conceded = (say("while"), quote(objection.source), say("objects that"), *fact_clause(objection), COMMA)
                spans = (*conceded, say("the claim is kept as a disputed one"))
                moves.append(
                    Move(Act.SUPPORT, spans, (knowledge.cite(objection),), depth=claim.depth, frames=("concession",))
                )
        return moves

    def _hedges(self, claim: Move) -> list[Move]:
        confidence = min((row.confidence for row in claim.evidence), default=1.0)
        if "hedge" not in self.frames or confidence == 1.0:
            return []
        doubt = f"though it is recorded with a confidence of only {confidence:g}"
        return _support(claim, (say("the evidence suggests this"), COMMA, say(doubt)), "hedge")

    def _unsatisfied(self, claim: Move, move: str) -> Refusal:
        text = phrase(claim.spans)
        message = (
            f"The style {self.id} requires a {move} for each claim, and nothing that I hold gives one for this "
            "answer. Ask under another style, or have the support added to a pack."
        )
        return Refusal(RefusalReason.STYLE_UNSATISFIED, message, text)


def _sources(claim: Move) -> Spans:
    sources = list(dict.fromkeys(quoted(row.source) if row.pack_id else row.source for row in claim.evidence))
    if not sources:
        return (say("the evidence is the form of the claim alone"),)
    return say("the evidence is"), Span(Kind.QUOTATION, listed(sources))


def _support(claim: Move, spans: Spans, *frames: str) -> list[Move]:
    return [Move(Act.SUPPORT, spans, depth=claim.depth, frames=frames)] if spans else []
