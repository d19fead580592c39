"""Applies a register pack. This runs after the trace hash is taken, and only drops spans or adds new ones."""

import hashlib
import re
from collections.abc import Sequence

from core_runtime.assistant.expression.definitions import spare_domain
from core_runtime.assistant.expression.plan import Act
from core_runtime.assistant.expression.realizer import Sentence, render
from core_runtime.assistant.expression.spans import COLON, Kind, Span, Spans, say
from core_runtime.assistant.reading.question import Term
from core_runtime.packs.models.register import RealizerOverrides, Register

_DEPTHS = {"terse": 0, "standard": 1, "pedagogical": 2}
_ENDS_A_SENTENCE = (".", "!", "?", ":")
_OPENS_A_PLAIN_DEFINITION = (Kind.LEAD, Kind.NOUN, Kind.NAME, Kind.QUOTATION)


def apply_knobs(
    sentences: Sequence[Sentence], register: Register, *, defines: bool, term: Term | None
) -> list[Sentence]:
    """The sentences after the register's depth and `realizer_overrides` are applied.

    The knobs that reword a definition or append a domain act only if `defines` is true, that is, if the question asked
    what a term means.
    """
    knobs, depth = register.realizer_overrides, _DEPTHS[register.depth_preference]
    shown = [_reworded(one, knobs, defines) for one in sentences if one.act and one.depth <= depth]
    if defines and knobs.append_semantic_domain_clause and term and (domain := spare_domain(term)):
        # Straight after the definition, where "it" can only be the term.
        at = next((at + 1 for at, one in enumerate(shown) if one.act is Act.DEFINITION), len(shown))
        shown.insert(at, Sentence((say("it belongs to the domain of"), Span(Kind.NAME, domain)), Act.NOTE))
    if not knobs.drop_provenance_tag:
        shown += [one for one in sentences if not one.act and one.depth <= depth]
    return shown


def _reworded(sentence: Sentence, knobs: RealizerOverrides, defines: bool) -> Sentence:
    spans = sentence.spans
    if knobs.disclosure_domain_count < 3:
        spans = tuple(_fewer(span, knobs.disclosure_domain_count) for span in spans)
    # A hedge needs a whole clause after it, and so does a frame such as "by X we mean".
    rewords = defines and (knobs.compress_gloss or knobs.drop_articles)
    if rewords and sentence.act is Act.DEFINITION and spans[0].kind in _OPENS_A_PLAIN_DEFINITION:
        if knobs.compress_gloss:
            spans = tuple(COLON if span.kind is Kind.COPULA else span for span in spans if span.kind is not Kind.LEAD)
        if knobs.drop_articles:
            spans = tuple(span for span in spans if not _is_article(span))
    return sentence if spans is sentence.spans else sentence._replace(spans=spans)


def _fewer(span: Span, count: int) -> Span:
    return Span(span.kind, "\n".join(span.text.split("\n")[:count])) if span.kind is Kind.DOMAINS else span


def _is_article(span: Span) -> bool:
    return span.kind is Kind.ARTICLE or (span.kind is Kind.LEAD and " " not in span.text)


def _mid_sentence(spans: Spans) -> Spans:
    """Lower-case a leading hedge phrase, for use after a discourse marker. "I" and "NASA" keep their capitals."""
    kind, text = spans[0]
    word = re.split(r"\W", text)[0]
    is_common = word.istitle() and word != "I"
    return (Span(kind, text[0].lower() + text[1:]), *spans[1:]) if kind is Kind.MARKER and is_common else spans


def decorate(sentences: Sequence[Sentence], register: Register, trace_hash: str, turn_index: int) -> str:
    """Render with discourse markers, picked deterministically from the trace hash, register id and turn index."""
    markers = register.discourse_markers
    seed = hashlib.sha256(f"{trace_hash}|{register.pack_id}|{turn_index}".encode()).digest()

    def pick(choices: Sequence[str], slot: int) -> str:
        return choices[int.from_bytes(seed[2 * (slot % 16) :][:2]) % len(choices)].strip() if choices else ""

    marked, claims = [], 0
    for at, sentence in enumerate(sentences):
        follows_a_claim = sentence.act is Act.CLAIM and claims and not sentence.label
        marker = pick(markers.openings, 0) if at == 0 else pick(markers.transitions, at + 1) if follows_a_claim else ""
        claims += sentence.act in (Act.CLAIM, Act.DEFINITION)
        if marker:
            capital = marker.endswith(_ENDS_A_SENTENCE) or bool(sentence.label)
            spans = sentence.spans if capital else _mid_sentence(sentence.spans)
            sentence = sentence._replace(spans=spans, label=f"{marker} {sentence.label}".strip(), capital=capital)
        marked.append(sentence)
    return f"{render(marked)} {pick(markers.closings, 1)}".rstrip()
