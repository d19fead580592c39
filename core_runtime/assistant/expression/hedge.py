"""Hedges an answer according to its alignment score, which the identity pack divides into four bands."""

from dataclasses import replace
from typing import Literal

from core_runtime.assistant.expression.plan import NOT_AUTHORITATIVE, Act, Move, Plan
from core_runtime.assistant.expression.spans import COLON, Kind, Span
from core_runtime.assistant.field.alignment import Shortfall
from core_runtime.packs.models.identity import Identity

Band = Literal["strong", "soft", "marginal", "clear"]


def band_of(alignment: float, identity: Identity) -> Band:
    wanted = identity.surface_preferences
    if alignment < wanted.hedge_threshold_strong:
        return "strong"
    if alignment < wanted.hedge_threshold_soft:
        return "soft"
    return "marginal" if alignment < wanted.qualified_band_high else "clear"


def phrase_for(alignment: float, identity: Identity) -> str:
    """The hedge phrase for an alignment score, or "" for none.

    Below the identity's `alignment_threshold`, a band with no phrase of its own uses the soft hedge.
    """
    wanted = identity.surface_preferences
    fallback = wanted.preferred_hedge_soft if alignment < identity.alignment_threshold else ""
    if (band := band_of(alignment, identity)) == "clear":
        return fallback.strip()
    phrases = {
        "strong": wanted.preferred_hedge_strong,
        "soft": wanted.preferred_hedge_soft,
        "marginal": wanted.preferred_qualifier if wanted.claim_strength == "qualified" else "",
    }
    return (phrases[band] or fallback).strip()


def hedged(plan: Plan, alignment: float, identity: Identity) -> Plan:
    """Add the hedge phrase to each claim that has weak evidence.

    The opening "Yes." or "No." is removed, because it would contradict the hedge.
    """
    if alignment == 1.0 or not (phrase := phrase_for(alignment, identity)):
        return plan
    marker = (Span(Kind.MARKER, NOT_AUTHORITATIVE),) if alignment < identity.alignment_threshold else ()
    moves = (
        _hedge(move, phrase, marker) if move.claims and any(any(Shortfall.of(row)) for row in move.evidence) else move
        for move in plan.moves
        if move.act is not Act.VERDICT
    )
    return replace(plan, moves=tuple(moves))


def _hedge(move: Move, phrase: str, marker: tuple[Span, ...]) -> Move:
    *spans, last = move.clause or move.spans
    if marker and last.kind is Kind.LINES and spans[-1:] == [COLON]:
        return replace(move, spans=(*spans[:-1], *marker, COLON, last), hedge=phrase)
    if marker and last.kind is Kind.WORD and last.text.endswith(".") and not last.text.endswith(("etc.", "..")):
        last = Span(last.kind, last.text[:-1])
    return replace(move, spans=(*spans, last, *marker), hedge=phrase)
