"""Cuts a text into claims, and judges those that rules can be sure of."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import groupby
from typing import NamedTuple, Protocol

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.judging.changed_values import asserted_values, changed_value, is_sourced
from core_runtime.judging.claim import Claim, ClaimEvidence, ClaimVerdict
from core_runtime.judging.excerpts import SourceExcerpt, excerpts
from core_runtime.judging.paraphrase import RELINKED, ClaimWords, Fit, compare
from core_runtime.judging.reply import PartKind, parts_of, plain_claim, without_markup
from core_runtime.judging.sources import SourceIndex, SourceSentence, SourceText
from core_runtime.packs.conflict import Conflict
from core_runtime.statements.framing import bare, is_framing
from core_runtime.statements.scope import HeadingPath, other_sections
from core_runtime.statements.words import ClaimWord, Role, claim_words, content_keys, plain_words
from core_runtime.text.negation import is_denied
from core_runtime.text.reasoning_tags import without_reasoning
from core_runtime.text.sentences import TextSpan, sentences_of
from core_runtime.text.values import TextValue

_REFERS_BACK = re.compile(r"(?i)\W*(?:it|its|they|their|he|she)\b")
_JOINT = re.compile(r"(?:[;:]|,(?!\s+\d))\s+|(?<![,;])\s(?=and\s)")
_GOVERNING = (Role.CONDITION, Role.NEGATION)
_CALLS_FALSE = re.compile(r"(?i)\b(?:myth|misconception|untrue|not true|false that|no longer|used to|withdrawn)\b")
_QUOTED = re.compile(r'[“"]([^“”"]{1,200})[”"]')
_MAIN_CLAUSE = re.compile(r"(?<=\w) (?:that|which|who|when|where) |, ")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]")
_CITED = re.compile(r"(?i)(?<=\bpassage )\d\b|(?<=\bsource )\d\b|(?<=\bcontext )\d\b")
_LOOKED_BACK, _MOST_SECTIONS = 50, 60
_MOST_JOINTS, _SHORTEST_CLAUSE, _LONGEST_CLAIM = 8, 4, 150


class _Piece(NamedTuple):
    start: int
    end: int
    source: SourceSentence | None


class Truth(Protocol):
    """What a text is checked against."""

    markers: Sequence[str]
    """Phrases that only decorate an answer."""
    conflicts: Sequence[Conflict]

    def sources_for(self, sentence: str, *, widely: bool) -> SourceIndex:
        """An index that holds what may bear on a sentence. The first look may be a quick one."""

    def prove(self, sentence: str) -> tuple[bool, Sequence[ClaimEvidence]] | None:
        """Whether facts show the sentence true or false, and which."""


class GivenTexts:
    """Texts as the truth."""

    markers: Sequence[str] = ()
    conflicts: Sequence[Conflict] = ()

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


class Doubt(NamedTuple):
    """A claim that the rules leave to a judge, as it is put to one.

    `new_words` and `new_values` are not in the wider excerpt. `new_names` have a capital.
    `unheard_words` counts those that neither the question nor any source has. With `unknown_term`, it speaks of
    one that the question quotes and no source has.
    """

    claim: str
    excerpts: tuple[SourceExcerpt, SourceExcerpt] | None
    new_words: Sequence[ClaimWord]
    new_values: Sequence[TextValue]
    new_names: Sequence[ClaimWord]
    unheard_words: int
    unknown_term: bool
    dropped_exception: SourceSentence | None


class RuledText(NamedTuple):
    """A text's claims as the rules leave them, each just where it is said, and the doubts about them by their place."""

    claims: list[Claim]
    doubts: dict[int, Doubt]
    declines: bool


def rule_on(text: str, truth: Truth, question: str = "") -> RuledText:
    """What only frames the answer is left out, unless a source says it too."""
    if max(len(text), len(question)) > limits.CHECKED_CHARACTERS:
        raise InputError(f"The text is over the limit of {limits.CHECKED_CHARACTERS:,} characters. Check it in parts.")
    read = without_reasoning(text)
    for marker in truth.markers:
        read = re.sub(rf"(?<!\S){re.escape(marker)}(?!\S)", " " * len(marker), read)
    plain, asked = without_markup(read), content_keys(question)
    index = truth.sources_for(question, widely=False)
    index = truth.sources_for(question, widely=True) if question else index
    unknown = {key for key in content_keys(" ".join(_QUOTED.findall(question))) if not index.holds(key)}
    reply, found = _Reply(truth, asked, content_keys(plain), unknown), list[tuple[Claim, PartKind]]()
    for start, end in sentences_of(read):
        if is_framing(read[start:end]):
            continue
        earlier = [claim for claim, _ in found[-_LOOKED_BACK:]]
        own = _claims(bare(read[start:end]), start, reply, earlier)
        if plain[start:end] != read[start:end] and any(claim.verdict == "unverified" for claim in own):
            own = _claims(bare(plain[start:end]), start, reply, earlier)
        if all(claim.verdict != "unverified" for claim in own):
            found += [(claim, "claim") for claim in own]
        elif (parts := list(parts_of(plain[start:end])))[1:] or parts[0].kind != "claim":
            spans = ((start + part.start, start + part.end) for part in parts)
            found += [(Claim("", span, "unverified"), part.kind) for span, part in zip(spans, parts, strict=True)]
        else:
            found += [(claim, "claim") for claim in own]
    # To deny something of a word that only the question has is to say that the sources lack it.
    for at, (claim, _) in enumerate(found):
        said = _MAIN_CLAUSE.split(plain[slice(*claim.span)])[0]
        if claim.verdict == "unverified" and unknown & content_keys(said) and is_denied(said):
            found[at] = claim, "decline"
    declines = any(kind == "decline" for _, kind in found)
    claims = [claim for claim, kind in found if kind == "claim" or (kind == "referral" and not declines)]
    doubts, topic = {}, asked
    for at, claim in enumerate(claims):
        if claim.verdict == "unverified":
            claims[at], doubts[at] = _doubted(claim, plain, topic | asked, reply)
        topic = content_keys(plain_claim(plain[slice(*claim.span)]))
    return RuledText(claims, {at: one for at, one in doubts.items() if claims[at].verdict == "unverified"}, declines)


class _Reply(NamedTuple):
    """`asked` has the words of the question, and `said` those of the whole text.

    `unknown` has those that the question quotes, and no source has.
    """

    truth: Truth
    asked: Set[object]
    said: Set[object]
    unknown: Set[object]

    def barred(self, claim: Set[object], index: SourceIndex) -> set[HeadingPath]:
        sections = {index.sentences[at].section for at in index.pool(claim | self.asked)}
        return other_sections(sorted(sections - {()})[:_MOST_SECTIONS], claim, self.asked)

    def drops_exception(self, source: SourceSentence) -> bool:
        own = content_keys(source.exception) - source.content
        return 3 * len(own & self.said) < len(own)


def _doubted(claim: Claim, text: str, topic: Set[object], reply: _Reply) -> tuple[Claim, Doubt]:
    """The claim comes back contradicted if it plainly changes a value."""
    start, sentence = claim.span[0], bare(text[slice(*claim.span)])
    plain, words, index = plain_claim(sentence), claim_words(sentence), reply.truth.sources_for(sentence, widely=True)
    keys, may_deny = content_keys(plain), bool(_CALLS_FALSE.search(plain))
    found = excerpts(index, keys, topic, reply.barred(keys, index), may_deny=may_deny)
    best, read = (found[0].best[0], found[1].sentences) if found else (None, ())
    alike = (index.sentences[at] for at in index.pool(keys))
    around = [*read, *(one for one in alike if 2 * len(one.content & keys) >= len(keys) and not one.is_disowned)]
    if best and (changed := changed_value(sentence, reply.asked, best, around)):
        evidence = ClaimEvidence(best.of.id, best.of.source, best.text, (changed.sourced.span,))
        marked = (start + changed.said.span[0], start + changed.said.span[1])
        claim = Claim("", claim.span, "contradicted", "value", (evidence,), (marked,), "the value differs")
    known = content_keys(found[1].text if found else "") | set(filter(index.holds, reply.asked))
    new = {word.key: word for word in words if word.key in keys - known}
    cited = [found.span() for found in _CITED.finditer(sentence)]
    values = [one for one in asserted_values(sentence) if one.span not in cited and not is_sourced(one, read)]
    unheard = sum(not index.holds(key) for key in keys - reply.asked)
    restates = best and 2 * len(keys & best.content) > len(best.content) and reply.drops_exception(best)
    names = [word for word in new.values() if _NAME.match(sentence, word.start)]
    return claim, Doubt(
        plain, found, [*new.values()], values, names, unheard, bool(keys & reply.unknown), best if restates else None
    )


def _claims(sentence: str, offset: int, reply: _Reply, earlier: Sequence[Claim]) -> list[Claim]:
    """A sentence, which begins at `offset` in the text, is one claim unless only some of its clauses are supported."""
    span, truth = (offset, offset + len(sentence)), reply.truth

    def stands(source: SourceSentence) -> bool:
        is_barred = source.section and source.section in reply.barred(content_keys(sentence), index)
        is_whole = not (source.is_disowned or is_barred or reply.drops_exception(source))
        return is_whole and _stands_here(sentence, source, earlier)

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
    numbers = [word for word in words if word.role is Role.NUMBER]
    fits = [(compare(words, source), source) for source in sources]
    ranked = sorted(
        fits, key=lambda one: (one[0].kind == "fits", one[0].kind == "differs", one[0].shared), reverse=True
    )
    for fit, source in ranked:
        # What differs from one sentence may be just what its neighbour says.
        said, others = {word.key for word in (*fit.said, *numbers)}, (one for one in sources if one is not source)
        is_elsewhere = (
            numbers
            and fit.said
            and not fit.said[0].value
            and any(said <= {word.key for word in one.words} for one in others)
        )
        if fit.kind != "falls_short" and stands(source) and not is_elsewhere:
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
        why = fit.why or "the source says it of another subject, as untrue, or with a lead-in or exception"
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
