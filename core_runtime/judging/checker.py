"""Judges each claim of a text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple, Protocol

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.judging.claim import CheckResult, Claim, ClaimEvidence, ClaimVerdict
from core_runtime.judging.framing import bare, is_framing
from core_runtime.judging.paraphrase import RELINKED, ClaimWords, Fit, compare
from core_runtime.judging.sources import SourceIndex, SourceSentence, SourceText
from core_runtime.judging.words import Role, claim_words, plain_words
from core_runtime.text.sentences import TextSpan, sentences_of

_REFERS_BACK = re.compile(r"(?i)\W*(?:it|its|they|their|he|she)\b")
_JOINT = re.compile(r"(?:[;:]|,(?!\s+\d))\s+|(?<![,;])\s(?=and\s)")
_GOVERNING = (Role.CONDITION, Role.NEGATION)
_MOST_JOINTS, _SHORTEST_CLAUSE, _LONGEST_CLAIM = 8, 4, 150


class _Piece(NamedTuple):
    start: int
    end: int
    source: SourceSentence | None


class Truth(Protocol):
    """What a text is checked against."""

    markers: Sequence[str]
    """Phrases that only decorate an answer."""

    def sources_for(self, sentence: str, *, widely: bool) -> SourceIndex:
        """An index that holds what may bear on a sentence. The first look may be a quick one."""

    def prove(self, sentence: str) -> tuple[bool, Sequence[ClaimEvidence]] | None:
        """Whether facts show the sentence true or false, and which."""


class GivenTexts:
    """Texts as the truth."""

    markers: Sequence[str] = ()

    def __init__(self, sources: Sequence[SourceText]) -> None:
        self._index = SourceIndex(sources)

    def sources_for(self, sentence: str, *, widely: bool) -> SourceIndex:
        return self._index

    def prove(self, sentence: str) -> None:
        return None


def given_texts(sources: Sequence[str]) -> GivenTexts:
    if isinstance(sources, str) or not all(isinstance(text, str) for text in sources):
        raise InputError("sources is a list of texts. Put a single text in a list.")
    if sum(map(len, sources)) > limits.SOURCE_CHARACTERS:
        raise InputError(f"The sources are over the limit of {limits.SOURCE_CHARACTERS:,} characters. Give fewer.")
    return GivenTexts([SourceText(str(at), f"source {at}", text) for at, text in enumerate(sources, start=1)])


def check_text(text: str, truth: Truth) -> CheckResult:
    """A sentence that only frames the answer, such as "Yes." or a provenance tag, joins the claim beside it."""
    if len(text) > limits.CHECKED_CHARACTERS:
        raise InputError(f"The text is over the limit of {limits.CHECKED_CHARACTERS:,} characters. Check it in parts.")
    read = text
    for marker in truth.markers:
        read = re.sub(rf"(?<!\S){re.escape(marker)}(?!\S)", " " * len(marker), read)
    claims: list[Claim] = []
    for start, end in sentences_of(read):
        if not is_framing(read[start:end]):
            claims += _claims(bare(read[start:end]), start, truth, claims)
    whole = len(text) - len(text.lstrip()), len(text.rstrip())
    if not claims:
        return CheckResult((Claim(text.strip(), whole, "unverified", reason="it claims nothing"),) * bool(text.strip()))
    starts = [whole[0], *(claim.span[0] for claim in claims[1:])]
    spans = [(start, start + len(text[start:end].rstrip())) for start, end in pairwise((*starts, whole[1]))]
    return CheckResult(
        tuple(replace(claim, text=text[slice(*span)], span=span) for claim, span in zip(claims, spans, strict=True))
    )


def _claims(sentence: str, offset: int, truth: Truth, earlier: Sequence[Claim]) -> list[Claim]:
    """A sentence, which begins at `offset` in the text, is one claim unless only some of its clauses are supported."""
    span = offset, offset + len(sentence)

    def stands(source: SourceSentence) -> bool:
        return _stands_here(sentence, source, earlier)

    index = truth.sources_for(sentence, widely=False)
    if (proof := truth.prove(sentence)) and not proof[0]:
        return [Claim("", span, "contradicted", "proof", tuple(proof[1]), (span,), "the packs' facts say otherwise")]
    if proof:
        return [Claim("", span, "supported", "proof", tuple(proof[1]))]
    for widely in (False, True):
        index = truth.sources_for(sentence, widely=True) if widely else index
        if quoted := next(filter(stands, index.quoting(plain_words(sentence))), None):
            return [Claim("", span, "supported", "quotation", (_evidence(quoted),))]
    words = claim_words(sentence)
    if len(words) > _LONGEST_CLAIM or sentence.rstrip().endswith("?"):
        return [Claim("", span, "unverified")]
    sources = [one for one in index.near(words) if len(one.words) <= 2 * _LONGEST_CLAIM]
    fits = [(compare(words, source), source) for source in sources]
    ranked = sorted(
        fits, key=lambda one: (one[0].kind == "fits", one[0].kind == "differs", one[0].shared), reverse=True
    )
    for fit, source in ranked:
        if fit.kind != "falls_short" and stands(source):
            return [_compared(span, fit, source, "supported" if fit.kind == "fits" else "contradicted")]
    is_relinked = ranked and ranked[0][0].why == RELINKED
    pieces = [] if is_relinked else _pieces(sentence, words, list(filter(stands, sources)))
    runs = [_joined(list(run), offset) for _, run in groupby(pieces, key=lambda piece: piece.source is None)]
    held = [[one for one in words if run.span[0] <= offset + one.start < run.span[1]] for run in runs if run.evidence]
    if held and (len(runs) == 1 or all(_weight(own) >= _SHORTEST_CLAUSE for own in held)):
        return runs
    if ranked and 3 * ranked[0][0].shared >= 2 * _weight(words):
        return [_compared(span, *ranked[0], "unverified")]
    return [Claim("", span, "unverified")]


def _weight(words: ClaimWords) -> int:
    return sum(word.role is not Role.LINK for word in words)


def _compared(span: TextSpan, fit: Fit, source: SourceSentence, verdict: ClaimVerdict) -> Claim:
    marked = tuple((span[0] + start, span[0] + end) for start, end in _marks(fit.said))
    if verdict == "unverified":
        why = fit.why or "the source says it of another subject, or under a lead-in"
        return Claim("", span, verdict, None, (_evidence(source, fit),), marked, why)
    return Claim("", span, verdict, "paraphrase", (_evidence(source, fit),), marked, fit.why)


def _joined(pieces: Sequence[_Piece], offset: int) -> Claim:
    span = offset + pieces[0].start, offset + pieces[-1].end
    evidence = tuple(dict.fromkeys(_evidence(piece.source) for piece in pieces if piece.source))
    return Claim("", span, "supported", "paraphrase", evidence) if evidence else Claim("", span, "unverified")


def _stands_here(sentence: str, source: SourceSentence, earlier: Sequence[Claim]) -> bool:
    """An item needs the lead-in that governs it, and "it" must not follow on from another source."""
    if source.lead_in and not any(one.text == source.lead_in for claim in earlier for one in claim.evidence):
        return False
    if earlier and earlier[-1].verdict == "supported" and _REFERS_BACK.match(sentence):
        return any(one.id == source.of.id for one in earlier[-1].evidence)
    return True


def _pieces(sentence: str, words: ClaimWords, sources: Sequence[SourceSentence]) -> list[_Piece]:
    """The sentence cut at "and" or a mark, so that the most of it fits a source. A condition or negation bars a cut."""
    starts = [0, *(found.end() if found[0][0] in ",;:" else found.start() + 1 for found in _JOINT.finditer(sentence))]
    if not 1 < len(starts) <= _MOST_JOINTS or any(word.role in _GOVERNING for word in words):
        return []
    pieces: list[_Piece] = []
    ends = [*starts[1:], len(sentence)]
    for start, nearest in zip(starts, ends, strict=True):
        if not pieces or pieces[-1].end <= start:
            fitting = (
                _Piece(start, end, source)
                for end in reversed(ends)
                if end > start
                for source in sources
                if _fits([word for word in words if start <= word.start < end], source)
            )
            pieces.append(next(fitting, _Piece(start, nearest, None)))
    return pieces


def _fits(piece: ClaimWords, source: SourceSentence) -> bool:
    keys = {word.key for word in piece if word.role is not Role.LINK}
    unknown = keys - source.whole - {word.key for word in piece if word.value}
    return len(keys) > 1 and not unknown and compare(piece, source).kind == "fits"


def _evidence(source: SourceSentence, fit: Fit | None = None) -> ClaimEvidence:
    return ClaimEvidence(source.of.id, source.of.source, source.text, tuple(_marks(fit.sourced if fit else ())))


def _marks(words: ClaimWords) -> Iterator[TextSpan]:
    return iter(sorted({(word.start, word.end) for word in words}))
