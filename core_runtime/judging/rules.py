"""Cuts a text into claims, and judges those that rules can be sure of."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.judging.calibration import Signals
from core_runtime.judging.changed_values import asserted_values, changed_value, is_sourced, rivalled
from core_runtime.judging.claim import Claim, ClaimEvidence, ClaimVerdict
from core_runtime.judging.excerpts import SourceExcerpt, excerpt_for
from core_runtime.judging.judge import Entailment
from core_runtime.judging.paraphrase import RELINKED, ClaimWords, Fit, compare
from core_runtime.judging.reply import PartKind, parts_of, plain_claim, without_markup
from core_runtime.judging.sources import SourceIndex, SourceSentence, SourceText
from core_runtime.packs.conflict import Conflict
from core_runtime.statements.framing import bare, is_framing
from core_runtime.statements.scope import HeadingPath, other_sections
from core_runtime.statements.words import Keys, Role, claim_words, content_keys, plain_words, without_links
from core_runtime.text.negation import is_denied
from core_runtime.text.reasoning_tags import without_reasoning
from core_runtime.text.sentences import TextSpan, blanked, sentences_of

_PERSONAL_PRONOUN = re.compile(r"(?i)\W*(?:it|its|they|their|he|she)\b")
_JOINT = re.compile(r"(?:[;:]|,(?!\s+\d))\s+|(?<![,;])\s(?=and\s)")
_GOVERNING = (Role.CONDITION, Role.NEGATION)
_CALLS_FALSE = re.compile(r"(?i)\b(?:myth|misconception|untrue|not true|false that|no longer|used to|withdrawn)\b")
_QUOTED = re.compile(r'[“"]([^“”"]{1,200})[”"]')
_MAIN_CLAUSE = re.compile(r"(?<=\w) (?:that|which|who|when|where) |, ")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z]")
_CITED = re.compile(r"(?i)(?<=\bpassage )\d\b|(?<=\bsource )\d\b|(?<=\bcontext )\d\b")
_SWEEPING = re.compile(
    r"(?i)\b(?:(?<!\bit )(?<!\bat )all|any|every|always|(?:any|every)(?:one|body)|"
    r"whatever|whenever|regardless|no matter|anytime|unlimited)\b"
)
_LOOKED_BACK, _MOST_SECTIONS = 50, 60
_MOST_JOINTS, _SHORTEST_CLAUSE, _LONGEST_CLAIM = 8, 4, 150


class _Piece(NamedTuple):
    start: int
    end: int
    source: SourceSentence | None


class Truth:
    """The texts that another is checked against. `markers` are phrases that only decorate an answer."""

    markers: Sequence[str] = ()
    conflicts: Sequence[Conflict] = ()

    def __init__(self, sources: Iterable[SourceText]) -> None:
        self.index = SourceIndex(sources)

    def gather(self, sentences: Iterable[str], *, may_quote: bool = True) -> None:
        """Add to the index whatever else may bear on these sentences, and any copies of it that they `may_quote`."""

    def prove(self, sentence: str) -> tuple[bool, Sequence[ClaimEvidence]] | None:
        """Whether facts show the sentence true or false, and which."""
        return None


def given_texts(sources: Sequence[str]) -> Truth:
    if isinstance(sources, str) or not all(isinstance(text, str) for text in sources):
        raise InputError("sources is a list of texts. Put a single text in a list.")
    if sum(map(len, sources)) > limits.SOURCE_CHARACTERS:
        raise InputError(f"The sources are over the limit of {limits.SOURCE_CHARACTERS:,} characters. Give fewer.")
    return Truth([SourceText(str(at), f"source {at}", text) for at, text in enumerate(sources, start=1)])


class Doubt(NamedTuple):
    """A claim that the rules leave to a judge, as it is put to one. `signals` lacks only that judge's opinion.

    `marked` has the values, or else the words, that the excerpt lacks. With `unknown_term`, it speaks of one that the
    question quotes and no source has.
    """

    claim: str
    excerpt: SourceExcerpt
    signals: Signals
    marked: tuple[TextSpan, ...]
    unknown_term: bool
    dropped_exception: SourceSentence | None

    @property
    def close(self) -> Entailment:
        return Entailment(self.excerpt.close, self.claim)

    @property
    def wide(self) -> Entailment:
        return Entailment(self.excerpt.wide, self.claim)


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
        read = blanked(re.compile(rf"(?<!\S){re.escape(marker)}(?!\S)"), read)
    plain, asked = without_markup(read), content_keys(question)
    reply, found = _Reply(truth, question, content_keys(plain)), list[tuple[Claim, PartKind]]()
    for start, end in sentences_of(read):
        if is_framing(read[start:end]):
            continue
        earlier = [claim for claim, _ in found[-_LOOKED_BACK:]]
        own = _claims(bare(read[start:end]), start, reply, earlier)
        if plain[start:end] != read[start:end] and any(claim.verdict == "unverified" for claim in own):
            own = _claims(bare(plain[start:end]), start, reply, earlier)
        parts = list(parts_of(plain[start:end])) if any(claim.verdict == "unverified" for claim in own) else []
        if any(part.kind != "claim" for part in parts):
            found += [(Claim("", (start + part.start, start + part.end), "unverified"), part.kind) for part in parts]
        else:
            found += [(claim, "claim") for claim in own]
    # To deny something of a word that only the question has is to say that the sources lack it.
    for at, (claim, _) in enumerate(found):
        said = _MAIN_CLAUSE.split(plain[slice(*claim.span)])[0]
        if claim.verdict == "unverified" and is_denied(said) and reply.speaks_of_the_unknown(content_keys(said)):
            found[at] = claim, "decline"
    declines = any(kind == "decline" for _, kind in found)
    claims = [claim for claim, kind in found if kind == "claim" or (kind == "referral" and not declines)]
    doubts, topic = {}, asked
    for at, claim in enumerate(claims):
        if claim.verdict == "unverified":
            claims[at], doubts[at] = _doubted(claim, plain, topic | asked, reply)
        topic = content_keys(plain_claim(plain[slice(*claim.span)]))
    return RuledText(claims, {at: one for at, one in doubts.items() if claims[at].verdict == "unverified"}, declines)


class _Reply:
    """`asked` has the words of the question, and `said` those of the whole text.

    `unread` has the sentences that no sources were gathered for, because a quick look settled them.
    """

    def __init__(self, truth: Truth, question: str, said: Keys) -> None:
        self.truth, self.asked, self.said = truth, content_keys(question), said
        self.unread: list[str] = []
        self._quoted = content_keys(" ".join(_QUOTED.findall(question)))
        self._unread_question = [question] if question else []

    def gather(self, *, for_the_question: bool = True) -> None:
        """For the settled sentences too, since a note may refer to them."""
        if for_the_question:
            self.truth.gather(self._unread_question, may_quote=False)
            self._unread_question = []
        self.truth.gather(self.unread)
        self.unread.clear()

    def speaks_of_the_unknown(self, keys: Keys) -> bool:
        """Whether any of these words is one that the question quotes, and no source has."""
        if quoted := keys & self._quoted:
            self.gather()
        return not all(map(self.truth.index.holds, quoted))

    def barred(self, claim: Keys) -> set[HeadingPath]:
        sections = {self.truth.index.sentences[at].section for at in self.truth.index.pool(claim | self.asked)}
        return other_sections(sorted(sections - {()})[:_MOST_SECTIONS], claim, self.asked)

    def drops_exception(self, source: SourceSentence) -> bool:
        own = content_keys(source.exception) - source.content
        return 3 * len(own & self.said) < len(own)


def _doubted(claim: Claim, text: str, topic: Keys, reply: _Reply) -> tuple[Claim, Doubt]:
    """The claim comes back contradicted if it plainly changes a value."""
    start, sentence, index = claim.span[0], bare(text[slice(*claim.span)]), reply.truth.index
    reply.gather()
    keys = content_keys(plain := plain_claim(sentence))
    excerpt = excerpt_for(index, keys, topic, reply.barred(keys), may_deny=bool(_CALLS_FALSE.search(plain)))
    best, read = next(iter(excerpt.best), None), excerpt.sentences
    alike = (index.sentences[at] for at in index.pool(keys))
    around = [*read, *(one for one in alike if 2 * len(one.content & keys) >= len(keys) and not one.is_disowned)]
    if best and (changed := changed_value(sentence, reply.asked, best, around)):
        evidence, marked = best.evidence((changed[1].span,)), _marks([changed[0].span], start)
        claim = Claim("", claim.span, "contradicted", "value", (evidence,), marked, "the value differs")
    lacking = keys - content_keys(excerpt.wide) - set(filter(index.holds, reply.asked))
    words = {word.key: word.span for word in claim_words(sentence) if word.key in lacking}.values()
    cited = [found.span() for found in _CITED.finditer(sentence)]
    values = [one.span for one in asserted_values(sentence) if one.span not in cited and not is_sourced(one, read)]
    names = sum(bool(_NAME.match(sentence, at)) for at, _ in words)
    unheard = sum(not index.holds(key) for key in keys - reply.asked)
    rivals = rivalled(sentence, reply.asked, excerpt.best, around)
    sweeping = [] if _SWEEPING.search(excerpt.close) else _sweeping(sentence)
    signals = Signals(0, 0, len(words), len(values), names, len(keys), unheard, bool(rivals), bool(sweeping))
    restates = best and 2 * len(keys & best.content) > len(best.content) and reply.drops_exception(best)
    marked = _marks(rivals or values or [*sweeping, *words], start)
    return claim, Doubt(plain, excerpt, signals, marked, reply.speaks_of_the_unknown(keys), best if restates else None)


def _sweeping(sentence: str) -> list[TextSpan]:
    """Its words such as "any" and "always". After "not" or "if", they claim nothing of every case."""
    found = _SWEEPING.finditer(sentence)
    return [
        one.span()
        for one in found
        if not re.search(r"(?i)\bif\b", before := sentence[: one.start()]) and not is_denied(before)
    ]


def _claims(sentence: str, offset: int, reply: _Reply, earlier: Sequence[Claim]) -> list[Claim]:
    """A sentence, which begins at `offset` in the text, is one claim unless only some of its clauses are supported."""
    span, truth = (offset, offset + len(sentence)), reply.truth

    def stands(source: SourceSentence) -> bool:
        is_barred = source.section and source.section in reply.barred(content_keys(sentence))
        is_whole = not (source.is_disowned or is_barred or reply.drops_exception(source))
        return is_whole and _stands_here(sentence, source, earlier)

    reply.unread.append(sentence)
    if (proof := truth.prove(sentence)) and not proof[0]:
        return [Claim("", span, "contradicted", "proof", tuple(proof[1]), (span,), "the packs' facts say otherwise")]
    if proof:
        return [Claim("", span, "supported", "proof", tuple(proof[1]))]
    for widely in (False, True):
        if widely:
            reply.gather(for_the_question=any(part.kind in ("claim", "referral") for part in parts_of(sentence)))
        if quoted := next(filter(stands, truth.index.quoting(plain_words(sentence))), None):
            return [Claim("", span, "supported", "quotation", (quoted.evidence(),))]
    words = claim_words(sentence)
    if len(words) > _LONGEST_CLAIM or sentence.rstrip().endswith("?"):
        return [Claim("", span, "unverified")]
    sources = [one for one in truth.index.near(words) if len(one.words) <= 2 * _LONGEST_CLAIM]
    numbers = [word for word in words if word.role is Role.NUMBER]
    ranked = [(compare(words, source), source) for source in sources]
    ranked.sort(key=lambda one: (one[0].kind == "fits", one[0].kind == "differs", one[0].shared), reverse=True)
    for fit, source in ranked:
        # What differs from one sentence may be just what its neighbour says.
        said = {word.key for word in (*fit.said, *numbers)}
        others = ({word.key for word in one.words} for one in sources if one is not source)
        is_elsewhere = numbers and fit.said and not fit.said[0].value and any(said <= keys for keys in others)
        if fit.kind != "falls_short" and stands(source) and not is_elsewhere:
            return [_compared(span, fit, source, "supported" if fit.kind == "fits" else "contradicted")]
    is_relinked = ranked and ranked[0][0].why == RELINKED
    pieces = [] if is_relinked else _pieces(sentence, words, list(filter(stands, sources)))
    runs = [_joined(list(run), offset) for _, run in groupby(pieces, key=lambda piece: piece.source is None)]
    held = [[one for one in words if run.span[0] <= offset + one.start < run.span[1]] for run in runs if run.evidence]
    if held and (len(runs) == 1 or all(len(without_links(own)) >= _SHORTEST_CLAUSE for own in held)):
        return runs
    if ranked and 3 * ranked[0][0].shared >= 2 * len(without_links(words)):
        return [_compared(span, *ranked[0], "unverified")]
    return [Claim("", span, "unverified")]


def _compared(span: TextSpan, fit: Fit, source: SourceSentence, verdict: ClaimVerdict) -> Claim:
    evidence = (source.evidence(_marks(word.span for word in fit.sourced)),)
    marked = _marks((word.span for word in fit.said), span[0])
    if verdict == "unverified":
        why = fit.why or "the source says it of another subject, as untrue, or with a lead-in or exception"
        return Claim("", span, verdict, None, evidence, marked, why)
    return Claim("", span, verdict, "paraphrase", evidence, marked, fit.why)


def _joined(pieces: Sequence[_Piece], offset: int) -> Claim:
    span = offset + pieces[0].start, offset + pieces[-1].end
    evidence = tuple(dict.fromkeys(piece.source.evidence() for piece in pieces if piece.source))
    return Claim("", span, "supported", "paraphrase", evidence) if evidence else Claim("", span, "unverified")


def _stands_here(sentence: str, source: SourceSentence, earlier: Sequence[Claim]) -> bool:
    """An item needs the lead-in that governs it, and "it" must not follow on from another source."""
    if source.lead_in and not any(one.text == source.lead_in for claim in earlier for one in claim.evidence):
        return False
    if earlier and earlier[-1].verdict == "supported" and _PERSONAL_PRONOUN.match(sentence):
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
    keys = {word.key for word in without_links(piece)}
    unknown = keys - source.whole - {word.key for word in piece if word.value}
    return len(keys) > 1 and not unknown and compare(piece, source).kind == "fits"


def _marks(spans: Iterable[TextSpan], offset: int = 0) -> tuple[TextSpan, ...]:
    return tuple(sorted({(offset + start, offset + end) for start, end in spans}))
