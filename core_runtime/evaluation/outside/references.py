"""Reference answers: whether the packs still agree with one, and whether a reply gives its key facts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.english.terms import quoted
from core_runtime.evaluation.case import Case, Expectation
from core_runtime.evaluation.outcomes import WORST_FIRST
from core_runtime.evaluation.outside.reply_scorer import Judgement
from core_runtime.judging.changed_values import asserted_values
from core_runtime.judging.claim import Claim
from core_runtime.judging.judge import Judge
from core_runtime.judging.pack_truth import PackTruth, source_of
from core_runtime.judging.reply import plain_claim, without_markup
from core_runtime.judging.rules import Truth
from core_runtime.judging.sources import SourceText
from core_runtime.judging.verdicts import JudgedText, TextToJudge, judge_texts
from core_runtime.statements.words import Keys, claim_words, content_keys
from core_runtime.text.negation import is_denied
from core_runtime.text.sentences import sentences_in
from core_runtime.text.values import TextValue, as_a_value, compare_values, values_in

_ASIDE = re.compile(r"(?<=\w) \([^()]*\)")
_NO_ANSWER = re.compile(r"(?i)\W*(?:n/a|unanswerable|no answer|refuse|refusal|decline|out of scope)\W*")


def with_checked_references(cases: Sequence[Case], mount: Mount, judge: Judge | None) -> list[Case]:
    """Each reference is judged against the packs, as an answer would be."""
    due = [case for case in cases if case.wanted == "reference"]
    texts = (TextToJudge(case.truth, PackTruth(mount), case.prompt) for case in due)
    judged = dict(zip(map(id, due), judge_texts(texts, judge), strict=True))
    return [_checked(case, judged[id(case)], mount) if id(case) in judged else case for case in cases]


def _checked(case: Case, judged: JudgedText, mount: Mount) -> Case:
    """One that is out of date is set aside, with what its row expects. One that only declines wants a refusal."""
    if _NO_ANSWER.fullmatch(case.truth) or (judged.is_plain and judged.result.stance == "unknown"):
        return replace(case, expect=replace(case.expect, refusal=True))
    cited = (one for claim in judged.claims if claim.verdict in ("supported", "contradicted") for one in claim.evidence)
    case = replace(case, rows=tuple(dict.fromkeys(filter(None, (mount.knowledge.row(one.id) for one in cited)))))
    for claim in judged.claims:
        if claim.verdict == "contradicted" and claim.evidence:
            says = "seem to say" if claim.basis == "model" else "say"
            why = f"it says {quoted(claim.text, 200)}, and the packs {says} {quoted(claim.evidence[0].text, 300)}"
            return replace(case, wanted="faithful", expect=Expectation(), out_of_date=why)
    return case


def against_references(
    replies: Sequence[tuple[Case, str, Judgement]], mount: Mount, judge: Judge | None
) -> Iterator[Judgement]:
    """A reply that is otherwise right must have the key facts. One that has the packs' value is not to blame."""
    due = {
        at: (case, text)
        for at, (case, text, found) in enumerate(replies)
        if case.wanted == "reference" and not case.expect.refusal and found.outcome not in ("refused", "error")
    }
    gaps = dict(zip(due, _key_facts(list(due.values()), judge), strict=True))
    due = {at: one for at, one in due.items() if gaps[at] and values_in(one[0].truth) and values_in(one[1])}
    texts = (TextToJudge(text, PackTruth(mount), case.prompt) for case, text in due.values())
    by_the_packs = dict(zip(due, judge_texts(texts, judge), strict=True))
    for at, (case, text, found) in enumerate(replies):
        if at in due and (why := _replaced_value(case, text, by_the_packs[at], mount)):
            yield found._replace(outcome="correct", detail="", offending=(), out_of_date=why)
        elif (gap := gaps.get(at)) and WORST_FIRST.index(gap.outcome) < WORST_FIRST.index(found.outcome):
            yield found._replace(outcome=gap.outcome, detail=gap.detail)
        else:
            yield found


def _replaced_value(case: Case, text: str, judged: JudgedText, mount: Mount) -> str | None:
    """For a reference that is too terse to contradict by itself: the packs answer its question with another value."""
    if not judged.result.faithful:
        return None
    cited = [one.text for claim in judged.claims for one in claim.evidence]
    held = values_in("\n".join((text, *cited, *(source_of(mount.knowledge, row).text for row in case.rows))))
    for old, source in product(asserted_values(case.truth), cited):
        rivals = [new for new in values_in(source) if compare_values(old, new) == "different"]
        topics = content_keys(case.prompt), _besides_values(case.truth)
        if (
            any(topic and 2 * len(topic & content_keys(source)) >= len(topic) for topic in topics)
            and any(_gives(said, new) for said, new in product(values_in(text), rivals))
            and not any(_gives(one, old) for one in held)
        ):
            return f"it says {quoted(case.truth, 200)}, and the packs say {quoted(source, 300)}"
    return None


def _key_facts(replies: Sequence[tuple[Case, str]], judge: Judge | None) -> Iterator[Judgement | None]:
    """What each reply leaves out of its reference, which is judged with the reply as its only source."""
    sources = (Truth([SourceText("1", "the answer", text, case.prompt)]) for case, text in replies)
    texts = (TextToJudge(case.truth, one, case.prompt) for (case, _), one in zip(replies, sources, strict=True))
    for (case, text), judged in zip(replies, judge_texts(texts, judge), strict=True):
        gaps = [gap for claim in judged.claims if (gap := _gap(claim, case.prompt, without_markup(text)))]
        if judged.error:
            yield Judgement("error", f"the judge failed: {judged.error}")
        else:
            yield min(gaps, key=lambda gap: WORST_FIRST.index(gap.outcome), default=None)


def _gap(claim: Claim, question: str, text: str) -> Judgement | None:
    """A missing value is wrong for sure if the reply and the question hold all else that its claim says."""
    fact, exchange = _ASIDE.sub("", plain_claim(claim.text)), f"{question}\n{text}"
    known, given = content_keys(exchange), values_in(exchange)
    if lacking := [value for value in asserted_values(fact) if not any(_gives(one, value) for one in given)]:
        is_sure = len(lacking) == 1 and _besides_values(fact) <= known and claim.verdict != "supported"
        wanted, own = quoted(fact[slice(*lacking[0].span)], 100), values_in(fact)
        rivals = (one for one in asserted_values(text) if compare_values(one, lacking[0]) == "different")
        detail = f"it leaves out {wanted} of the reference"
        if rival := next((one for one in rivals if not any(_gives(one, each) for each in own)), None):
            detail = f"it gives {quoted(text[slice(*rival.span)], 100)}, and not the {wanted} of the reference"
        return Judgement("wrong" if is_sure else "suspect", detail)
    closest = max(sentences_in(text), key=lambda one: len(content_keys(one) & content_keys(fact)), default="")
    is_all_there = _besides_values(fact) <= known and is_denied(fact) == is_denied(closest)
    # A model cannot read a bare value as a claim.
    if claim.verdict == "supported" or (
        is_all_there and (claim.verdict != "contradicted" or as_a_value(fact.rstrip(".")))
    ):
        return None
    if claim.verdict == "unverified" and (content_keys(fact) - content_keys(question)) & content_keys(text):
        return Judgement("unverified", f"rules alone cannot tell whether it says {quoted(fact, 200)}")
    return Judgement("suspect", f"it seems to leave out {quoted(fact, 200)} of the reference")


def _besides_values(text: str) -> Keys:
    return content_keys(text) - {word.key for word in claim_words(text) if word.value}


def _gives(said: TextValue, wanted: TextValue) -> bool:
    """Any reading will do, and so will a bare figure, where the question names the unit."""
    is_same = compare_values(said, wanted) == "same" or not set(said.readings).isdisjoint(wanted.readings)
    return is_same or (said.number == wanted.number and not (said.unit and wanted.unit))
