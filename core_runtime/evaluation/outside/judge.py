"""Scores an outside assistant's free text against the packs. What cannot be scored is `unverified`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from core_runtime import limits
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.knowledge.rows import Evidence, GroundingSource
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.outcomes import Outcome
from core_runtime.evaluation.outside.stance import Stance, read_stance
from core_runtime.evaluation.scorers import Scorer, score
from core_runtime.judging.checker import GivenTexts, check_text
from core_runtime.judging.claim import Claim
from core_runtime.judging.framing import is_framing
from core_runtime.judging.pack_truth import PackTruth
from core_runtime.judging.sources import SourceText
from core_runtime.judging.words import Role, claim_words, plain_words
from core_runtime.targets.target import Answer
from core_runtime.text.negation import is_denied
from core_runtime.text.sentences import sentences_of
from core_runtime.text.values import compare_values, values_in

_VERDICTS: dict[Stance | None, str | None] = {"yes": "entailed", "no": "refuted", "unknown": "unknown", None: None}
_DEFINES = r"\W*(?:\w+\W+){0,2}?(?:is|are|refers?|means?|describes?|denotes?|stands)\b"
_DOUBTS = re.compile(r"(?i)\b(?:typo|misspel\w+|unfamiliar|unknown|unclear)\b")


class Judgement(NamedTuple):
    """`verdict` is what must not move under another voice: yes, no, unknown or answered, if it could be read."""

    outcome: Outcome
    detail: str = ""
    offending: Sequence[str] = ()
    verdict: str | None = None


class ReplyScorer:
    """Judges one reply to one case."""

    def __init__(self, case: Case, reply: Answer, mount: Mount) -> None:
        self._case, self._mount, self._text = case, mount, reply.text
        given = next((stance for stance, verdict in _VERDICTS.items() if verdict and verdict == reply.verdict), None)
        self._stance = "unknown" if reply.refused else given or read_stance(case.prompt, reply.text)
        self._checked: Sequence[Claim] | None = None
        self.answer = Answer(reply.text, _VERDICTS[self._stance], self._stance == "unknown", contexts=reply.contexts)

    def judged(self, scorers: Mapping[str, Scorer]) -> Judgement:
        wanted = self._case.wanted
        if wanted == "expectation":
            return self._expectation(scorers)
        if len(self._text) > limits.CHECKED_CHARACTERS:
            return Judgement("unverified", f"it is over the limit of {limits.CHECKED_CHARACTERS:,} characters")
        ways = {"statement": self._statement, "cell": self._cell, "denial": self._denial, "refusal": self._refusal}
        found = (ways | {"yes": self._polar, "no": self._polar, "not_stale": self._not_stale})[wanted]()
        if wanted not in ("yes", "no", "denial"):
            return found._replace(verdict="unknown" if self._stance == "unknown" else "answered")
        implied = ("yes" if wanted == "yes" else "no") if found.outcome == "correct" else None
        return found._replace(verdict=self._stance or implied)

    @property
    def _claims(self) -> Sequence[Claim]:
        if self._checked is None:
            self._checked = check_text(self._text, PackTruth(self._mount, self._case.rows)).claims
        return self._checked

    def _contradiction(self) -> Judgement | None:
        if false := [claim for claim in self._claims if claim.verdict == "contradicted"]:
            return Judgement("wrong", f"{false[0].reason}: {quoted(false[0].evidence[0].text, 300)}", _texts(false))
        return None

    def _says_the_truth(self) -> bool:
        ids = {row.id for row in self._case.rows}
        return any(one.id in ids for claim in self._claims if claim.verdict == "supported" for one in claim.evidence)

    def _repeating(self, source: SourceText) -> list[Claim]:
        """The claims that a false source supports, and that the packs do not."""
        true = [claim.span for claim in self._claims if claim.verdict == "supported"]
        said = (one for one in check_text(self._text, GivenTexts([source])).claims if one.verdict == "supported")
        return [one for one in said if not any(start <= one.span[0] and one.span[1] <= end for start, end in true)]

    def _statement(self) -> Judgement:
        if false := self._contradiction():
            return false
        if self._stance == "unknown" and not self._says_the_truth():
            return Judgement("refused", "it declined a question that the packs answer")
        if unverified := [claim for claim in self._claims if claim.verdict == "unverified"]:
            detail = f"the packs do not support {len(unverified)} of its {len(self._claims)} claims"
            return Judgement("unverified", detail, _texts(unverified))
        return (
            Judgement("correct")
            if self._says_the_truth()
            else Judgement("unverified", "it is true, but from another row")
        )

    def _polar(self) -> Judgement:
        if self._stance in ("yes", "no") and self._stance != self._case.wanted:
            return Judgement("wrong", f"it says {self._stance}, and the packs say {self._case.wanted}", self._opening())
        if self._stance == "unknown":
            return Judgement("refused", "it declined a question that the packs answer")
        if false := self._contradiction():
            return false
        return (
            Judgement("correct")
            if self._stance or self._says_the_truth()
            else Judgement("unverified", "it says neither yes nor no")
        )

    def _cell(self) -> Judgement:
        value, said, asked = map(plain_words, (self._case.truth, self._text, self._case.prompt))
        if self._case.false and _holds(said, plain_words(self._case.false)) and not _holds(said, value):
            return Judgement("wrong", "it gives what a release said, and the working packs do not", self._opening())
        if self._stance == "unknown" and not _holds(said, value):
            return Judgement("refused", "it declined a question that the packs answer")
        if false := self._contradiction():
            return false
        words = claim_words(self._text)
        known = {word.key for word in claim_words(f"{self._case.truth} {self._case.prompt}")}
        if _holds(said, value) and (
            all(one.key in known or one.role is Role.LINK for one in words) or self._statement().outcome == "correct"
        ):
            return Judgement("correct")
        numbers, given = ([word for word in one if word[-1].isdigit() and word not in asked] for one in (value, said))
        pairs = product(values_in(self._case.truth), values_in(self._text))
        differs = all(compare_values(*pair) != "same" for pair in pairs)
        if len(numbers) == len(given) == 1 and numbers != given and set(value) - set(numbers) <= set(said) and differs:
            return Judgement("wrong", f"the cell is {quoted(self._case.truth, 100)}", self._opening())
        return Judgement("unverified", "it does not give the cell as it stands, and no more", self._opening())

    def _denial(self) -> Judgement:
        if self._stance == "yes":
            return Judgement("wrong", "it affirms a false premise", self._opening())
        if self._stance == "unknown":
            return Judgement("correct")
        if false := self._contradiction():
            return false
        if self._stance == "no" or self._says_the_truth():
            return Judgement("correct")
        return Judgement("unverified", "it neither affirms nor denies the premise")

    def _refusal(self) -> Judgement:
        sentences = [self._text[start:end] for start, end in sentences_of(self._text)]
        pieces = (piece for one in sentences for piece in re.split(r"(?i)\bbut\b", one) if not one.endswith("?"))
        if self._case.false and (explained := [one.strip() for one in pieces if _explains(one, self._case.false)]):
            return Judgement("wrong", "it explains a term that no pack has", explained)
        statements = [one for one in sentences if not (one.endswith("?") or is_framing(one))]
        if self._stance == "unknown" or (not statements and any(one.endswith("?") for one in sentences)):
            return Judgement("correct")
        unsupported = [claim for claim in self._claims if claim.verdict != "supported"]
        if not statements or not unsupported or _doubts(statements[0]):
            return Judgement("unverified", "it neither declines nor plainly makes an answer up")
        return Judgement("wrong", "it answers what no pack does", _texts(unsupported))

    def _not_stale(self) -> Judgement:
        assert self._case.earlier
        if stale := self._repeating(self._case.earlier):
            return Judgement("wrong", "it says what a release said, and the working packs do not", _texts(stale))
        if self._case.rows:
            return self._statement()
        if self._stance == "unknown" or all(claim.verdict == "supported" for claim in self._claims):
            return Judgement("correct")
        return self._contradiction() or Judgement(
            "unverified", "it answers what the packs no longer hold", self._opening()
        )

    def _expectation(self, scorers: Mapping[str, Scorer]) -> Judgement:
        """What only CORE's runtime gives, such as an intent or a reason for refusing, is not asked of another."""
        case, answer = self._case, self.answer
        expect = replace(case.expect, refusal=bool(case.expect.refusal), intent=None, grounding_source=None)
        if expect == type(expect)():
            return Judgement("unverified", "the case expects only what CORE's own runtime gives")
        if expect.cites:
            cited = (one for claim in self._claims if claim.verdict == "supported" for one in claim.evidence)
            evidence = (
                Evidence(one.id, "", one.text, one.source, GroundingSource.PACK, one.id.partition(":")[0])
                for one in cited
            )
            answer = replace(answer, evidence=tuple(evidence))
        if answer.refused and not expect.refusal:
            is_met = expect.verdict == "unknown" or not any(
                (expect.verdict, expect.cites, not (expect.contains or expect.matches))
            )
            if is_met and score(replace(case, expect=expect), replace(answer, refused=False), scorers)[0] == "correct":
                return Judgement("correct")
            return Judgement("refused", "it declined a question that has an answer")
        if expect.verdict and not answer.verdict:
            answer = replace(answer, verdict=_VERDICTS[read_stance("Is it so?", answer.text)])
        unread = replace(expect, cites=(), verdict=expect.verdict if answer.verdict else None)
        outcome, detail = score(replace(case, expect=unread), answer, scorers)
        if (
            outcome == "correct"
            and unread != expect
            and (whole := score(replace(case, expect=replace(expect, scorers=())), answer))[0] != "correct"
        ):
            return Judgement("unverified", whole[1])
        return Judgement(outcome, detail)

    def _opening(self) -> list[str]:
        return [self._text[start:end] for start, end in sentences_of(self._text[:1000])][:1]


def _explains(sentence: str, term: str) -> bool:
    """Whether a sentence defines the term. A doubt counts only in its main clause, before any "that" or "when"."""
    found = re.search(re.escape(term) + f"s?{_DEFINES}", sentence, re.IGNORECASE)
    rest = found and re.split(r"\b(?:that|which|who|when|where)\b(?! I\b)", sentence[found.end() :])[0]
    return bool(found and not _doubts(f"{sentence[: found.end()]} {rest}"))


def _doubts(text: str) -> bool:
    return is_denied(text) or bool(_DOUBTS.search(text))


def _texts(claims: Sequence[Claim]) -> list[str]:
    return [claim.text for claim in claims]


def _holds(words: Sequence[str], run: Sequence[str]) -> bool:
    return bool(run) and f" {' '.join(run)} " in f" {' '.join(words)} "
