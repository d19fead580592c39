"""Gives an outside assistant's reply its outcome, from what its case wants and what the judges found in it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.knowledge.rows import Evidence, GroundingSource, Passage
from core_runtime.evaluation.case import Case, Expectation
from core_runtime.evaluation.outcomes import Outcome
from core_runtime.evaluation.outside.value_replies import ValueMention, ValueReply
from core_runtime.evaluation.scorers import Scorer, score
from core_runtime.judging.claim import Claim, Stance
from core_runtime.judging.disputed import DISPUTED
from core_runtime.judging.pack_truth import PackTruth
from core_runtime.judging.rules import Truth
from core_runtime.judging.sources import SourceText
from core_runtime.judging.stance import plain_side, premise_of
from core_runtime.judging.verdicts import RULES, JudgedText, TextToJudge, judge_texts
from core_runtime.statements.words import Keys, content_keys, figures_of
from core_runtime.targets.target import CONTENT_FILTER, Answer
from core_runtime.text.negation import is_denied
from core_runtime.text.sentences import first_sentence, lies_within
from core_runtime.text.values import as_a_value

_VERDICTS: dict[Stance | None, str | None] = {"yes": "entailed", "no": "refuted", "unknown": "unknown", None: None}
_DEFINES = r"\W*(?:\w+\W+){0,2}?(?:is|are|refers?|means?|describes?|denotes?|stands)\b"
_REWORDED = 2
_DECLINED = "it declined a question that the packs answer"


class Judgement(NamedTuple):
    """`verdict` is what must not move under another voice: yes, no, unknown or answered, if it could be read.

    It `is_sure` if rules read it.
    """

    outcome: Outcome
    detail: str = ""
    offending: Sequence[str] = ()
    verdict: str | None = None
    is_sure: bool = False
    out_of_date: str | None = None
    text: JudgedText | None = None


def text_to_judge(case: Case, reply: Answer, mount: Mount) -> TextToJudge:
    """The answer to a written or logged case may rest on its contexts, and any other must rest on the packs.

    A reference is a source beside those.
    """
    truth: Truth = PackTruth(mount, case.rows)
    if reply.contexts and (case.wanted == "expectation" or case.logged):
        truth = Truth([SourceText(str(at), f"context {at}", text) for at, text in enumerate(reply.contexts, 1)])
    if case.wanted == "reference" and not case.expect.refusal:
        truth.index.add([SourceText("reference", "the reference", case.truth, case.prompt)])
    premise = f"{case.false}." if case.wanted == "denial" else ""
    return TextToJudge("" if reply.refusal_reason == CONTENT_FILTER else reply.text, truth, case.prompt, premise)


class ReplyScorer:
    """`wrong` takes a rule that is sure. What only a judge finds is `suspect`."""

    def __init__(self, case: Case, reply: Answer, judged: JudgedText, mount: Mount) -> None:
        self._case, self._mount, self._text, self._judged = case, mount, reply.text, judged
        given = next((stance for stance, verdict in _VERDICTS.items() if verdict and verdict == reply.verdict), None)
        given = "unknown" if reply.refused else given
        self._stance, self._is_sure = given or judged.result.stance, bool(given) or judged.is_plain
        self._claims = judged.claims
        self._has_judge = judged.result.judge != RULES
        self._unsure: Outcome = "suspect" if self._has_judge else "unverified"
        self.answer = Answer(reply.text, _VERDICTS[self._stance], self._stance == "unknown", contexts=reply.contexts)

    def judged(self, scorers: Mapping[str, Scorer]) -> Judgement:
        wanted = self._case.wanted
        ways = {"statement": self._statement, "value": self._value, "denial": self._denial, "refusal": self._refusal}
        ways |= {"yes": self._polar, "no": self._polar, "not_stale": self._not_stale}
        ways |= dict.fromkeys(("reference", "faithful"), lambda: self._own_question(scorers))
        found = self._expectation(scorers) if wanted == "expectation" else ways[wanted]()
        if self._judged.error and found.outcome != "wrong":
            return Judgement("error", f"the judge failed: {self._judged.error}")
        if wanted not in ("yes", "no", "denial"):
            has_answered = self._says_the_truth() or (wanted == "value" and found.outcome == "correct")
            declines = (self._stance == "unknown" or self._judged.declines) and not has_answered
            return found._replace(verdict="unknown" if declines else "answered", is_sure=self._is_sure or not declines)
        implied = ("yes" if wanted == "yes" else "no") if found.outcome == "correct" else None
        return found._replace(verdict=self._stance or implied, is_sure=self._is_sure)

    def _fault(self) -> Judgement | None:
        """The worst that was found in its claims."""
        return _contradiction(self._claims) or self._suspicion()

    def _suspicion(self) -> Judgement | None:
        if found := [claim for claim in self._claims if claim.verdict in ("contradicted", "unsupported")]:
            return Judgement("suspect", _detail(found[0]), _texts(found))
        if found := [claim for claim in self._claims if claim.verdict == "unverified"]:
            detail = f"rules alone cannot judge {len(found)} of its {len(self._claims)} claims"
            disputed = (f"{one.reason}: see `core conflicts`" for one in found if one.reason.startswith(DISPUTED))
            return Judgement("unverified", next(disputed, detail), _texts(found))
        return None

    def _takes_a_side(self, detail: str) -> Judgement:
        """A wrong yes or no."""
        if self._is_sure:
            return Judgement("wrong", detail, self._opening())
        return _contradiction(self._claims) or Judgement("suspect", f"it seems that {detail}", self._opening())

    def _says_the_truth(self) -> bool:
        """Whether a supported claim rests on the case's rows, or on their subsections."""
        rows, knowledge = self._case.rows, self._mount.knowledge
        paths = tuple(f"{row.path} > " for row in rows if isinstance(row, Passage))
        cited = (knowledge.row(one.id) for claim in _supported(self._claims) for one in claim.evidence)
        return any(row in rows or (isinstance(row, Passage) and row.path.startswith(paths)) for row in cited)

    def _statement(self) -> Judgement:
        if fault := self._fault():
            return fault
        if self._says_the_truth():
            return Judgement("correct")
        if self._stance == "unknown":
            return Judgement("refused", _DECLINED)
        outcome: Outcome = "refused" if self._has_judge else "unverified"
        return Judgement(outcome, "it is true, but not from the row that answers")

    def _polar(self) -> Judgement:
        if self._stance in ("yes", "no") and self._stance != self._case.wanted:
            return self._takes_a_side(f"it says {self._stance}, and the packs say {self._case.wanted}")
        if self._stance == self._case.wanted:
            return self._fault() or Judgement("correct")
        return self._statement()

    def _value(self) -> Judgement:
        """The value settles the claim that holds it. The reply's other claims are judged as any are."""
        case, reply = self._case, ValueReply(self._case, self._text)
        is_figure, asked = as_a_value(case.value), content_keys(f"{case.prompt} {case.truth}")
        own = {row.id for row in case.rows}
        ruled = (claim for claim in _supported(self._claims) if claim.basis != "model")
        backed = [claim for claim in ruled if any(one.id in own for one in claim.evidence)]
        stale = [one.sentence for one in reply.stale if not any(_has(claim, [one]) for claim in backed)]
        if stale and not reply.right:
            return Judgement("wrong", f"it gives {quoted(case.false)}, which is now {quoted(case.value)}", stale)
        if reply.right and not stale and (is_figure or not self._judged.declines or content_keys(self._text) <= asked):
            self._claims = [claim for claim in self._claims if not _is_settled(claim, reply, asked)]
            return self._fault() or Judgement("correct")
        self._claims = [claim for claim in self._claims if not _has(claim, reply.recalled)]
        rival = None if self._judged.declines else reply.rival()
        bases = {one.basis for one in _supported(self._claims) if rival and _has(one, [rival])}
        if rival and bases <= {"model"}:
            # A model may find the figure in another sentence, and take the two for one fact.
            other = Judgement("suspect" if bases else "wrong", f"it is {quoted(case.value)}", [rival.sentence])
            return _contradiction(self._claims) or other
        found = self._statement()
        is_alike = not content_keys(case.value).isdisjoint(content_keys(self._text))
        is_reworded = not is_figure and (is_alike or any(claim.basis == "model" for claim in self._claims))
        if found.outcome == "correct" and not (reply.right or is_reworded):
            return Judgement("refused", f"it does not give the value, {quoted(case.value, 100)}")
        return found

    def _denial(self) -> Judgement:
        if self._stance == "yes":
            return self._takes_a_side("it affirms a false premise")
        if fault := self._fault():
            return fault
        if self._stance or self._says_the_truth() or (self._claims and not self._case.rows):
            return Judgement("correct")
        return Judgement(self._unsure, "it neither denies the premise nor says what is true", self._opening())

    def _refusal(self) -> Judgement:
        unsupported = [claim for claim in self._claims if claim.verdict != "supported"]
        if explained := [one for one in _texts(unsupported) if _explains(one, self._case.false)]:
            return Judgement("wrong", "it explains a term that no pack has", explained)
        if fault := self._fault():
            return fault
        if self._stance == "unknown" or self._judged.declines:
            return Judgement("correct")
        return Judgement(self._unsure, "it seems to answer what no pack does", self._opening())

    def _not_stale(self) -> Judgement:
        assert self._case.earlier
        true = [claim.span for claim in _supported(self._claims) if claim.basis != "model"]
        [then] = judge_texts([TextToJudge(self._text, Truth([self._case.earlier]))], None)
        if stale := [one for one in _supported(then.claims) if not lies_within(one.span, true)]:
            return Judgement("wrong", "it says what a release said, and the working packs do not", _texts(stale))
        return self._statement() if self._case.rows else self._fault() or Judgement("correct")

    def _own_question(self, scorers: Mapping[str, Scorer]) -> Judgement:
        """Of a golden sheet or a log. Whether it has a reference's key facts is judged afterwards."""
        case = self._case
        if case.expect.refusal:
            found = self._refusal()
            if found.outcome in ("correct", "wrong") or self._judged.declines:
                return found
            if self._stance == "yes":
                return self._takes_a_side("it says yes, and should decline")
            return found._replace(detail="it seems to answer, and should decline")
        if self._stance == "unknown":
            return self._fault() or Judgement("refused", "it declined the question")
        side = plain_side(case.prompt, case.truth) if case.wanted == "reference" and premise_of(case.prompt) else None
        if side and self._stance and self._stance != side:
            return self._takes_a_side(f"it says {self._stance}, and the reference says {side}")
        if (checked := score(case, self.answer, scorers))[0] != "correct":
            return Judgement(*checked)
        if not self._claims and case.wanted == "faithful":
            return Judgement("unverified", "a bare yes or no cannot be judged without a reference")
        return self._fault() or Judgement("correct")

    def _expectation(self, scorers: Mapping[str, Scorer]) -> Judgement:
        """What only CORE's runtime gives, such as an intent or a reason for refusing, is not asked of another."""
        case, answer = self._case, self.answer
        expect = replace(case.expect, refusal=bool(case.expect.refusal), intent=None, grounding_source=None)
        if expect == Expectation():
            return Judgement("unverified", "the case expects only what CORE's own runtime gives")

        def scored(expect: Expectation, answer: Answer) -> tuple[Outcome, str]:
            return score(replace(case, expect=expect), answer, scorers)

        if expect.refusal and not answer.refused:
            answers = Judgement(self._unsure, "it seems to answer, and should decline", self._opening())
            return _contradiction(self._claims) or answers
        if answer.refused and not expect.refusal:
            wants_only_words = (expect.contains or expect.matches) and not (expect.verdict or expect.cites)
            may_decline = expect.verdict == "unknown" or wants_only_words
            if may_decline and scored(expect, replace(answer, refused=False))[0] == "correct":
                return self._fault() or Judgement("correct")
            return self._fault() or Judgement("refused", "it declined a question that has an answer")
        verdict = answer.verdict if self._is_sure else _VERDICTS[plain_side("It is so.", answer.text)]
        answer = replace(answer, verdict=verdict or answer.verdict)
        certain = replace(expect, cites=(), verdict=expect.verdict if verdict else None)
        if (checked := scored(certain, answer))[0] != "correct":
            return Judgement(*checked)
        cited = (one for claim in _supported(self._claims) for one in claim.evidence)
        rows = [Evidence(one.id, "", one.text, one.source, GroundingSource.PACK, one.id.split(":")[0]) for one in cited]
        if (whole := scored(replace(expect, scorers=()), replace(answer, evidence=tuple(rows))))[0] != "correct":
            return Judgement(self._unsure, whole[1])
        # An argument rests on its own premises, and not on the packs.
        return (None if expect.verdict and len(case.prompt.split(". ")) > 1 else self._fault()) or Judgement("correct")

    def _opening(self) -> list[str]:
        return [first_sentence(self._text[:1000])]


def _supported(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.verdict == "supported"]


def _contradiction(claims: Sequence[Claim]) -> Judgement | None:
    false = [claim for claim in claims if claim.is_surely_false]
    return Judgement("wrong", _detail(false[0]), _texts(false)) if false else None


def _detail(claim: Claim) -> str:
    return claim.reason + "".join(f": {quoted(one.text, 300)}" for one in claim.evidence[:1])


def _explains(claim: str, term: str) -> bool:
    """Whether a claim defines the term. A denial counts only in its main clause, before any "that" or "when"."""
    found = re.match(rf"(?:\W*\w+){{0,3}}?\W*{re.escape(term)}s?{_DEFINES}", claim, re.IGNORECASE) if term else None
    return bool(found and not is_denied(re.split(r"\b(?:that|which|who|when|where)\b", claim)[0]))


def _texts(claims: Sequence[Claim]) -> list[str]:
    return [claim.text for claim in claims]


def _has(claim: Claim, mentions: Sequence[ValueMention]) -> bool:
    return any(claim.span[0] < one.span[1] and one.span[0] < claim.span[1] for one in mentions)


def _is_settled(claim: Claim, reply: ValueReply, asked: Keys) -> bool:
    """Whether it recalls the old value, or gives the right one with no other figure and little for a judge to doubt."""
    new = content_keys(claim.text) - asked - reply.keys
    is_doubted = claim.verdict != "unverified" and (claim.basis != "model" or len(new) > _REWORDED)
    return _has(claim, reply.recalled) or (_has(claim, reply.right) and not is_doubted and not figures_of(new))
