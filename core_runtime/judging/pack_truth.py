"""The mounted packs as the truth that a text is checked against.

A row supports its own text, and each sentence in which this mount would say it. Those sentences come from real turns,
so whatever CORE says of its packs checks as supported, and no template is trusted for its shape alone.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from core_runtime.assistant.conversation.memory import Conversation
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.expression.clauses import claim_question, fact_clause
from core_runtime.assistant.expression.definitions import define_sense
from core_runtime.assistant.expression.plan import plan_of
from core_runtime.assistant.expression.realizer import realize, render
from core_runtime.assistant.expression.spans import sentence as as_sentence
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Fact, Passage, Row, Sense
from core_runtime.assistant.reading.budget import Budget, TooLargeError
from core_runtime.assistant.reading.question import Question
from core_runtime.assistant.reasoning import chains
from core_runtime.judging.claim import CheckResult, ClaimEvidence
from core_runtime.judging.judges import open_judge
from core_runtime.judging.rules import Truth, given_texts
from core_runtime.judging.sources import SourceText
from core_runtime.judging.verdicts import check_text
from core_runtime.statements.conflicts import open_conflicts
from core_runtime.statements.framing import TAG
from core_runtime.statements.scope import HeadingPath
from core_runtime.workspace.paths import Workspace

_QUESTIONS = (
    "What does “{}” mean?",
    "What is a “{}”?",
    "Tell me about “{}”.",
    "Give me an example of “{}”.",
    "What are the steps of “{}”?",
)
_QUOTED = re.compile(r"“([^“”]{1,200})”")
_HEAD = re.compile(r":\s|, because\s")
_AGREEMENT = re.compile(r"(?i)\W*(?:(?:yes|no|correct|right|actually|in fact)[,!]\s+)*")
_MOST_NAMES, _MOST_SENSES, _MOST_FACTS, _MOST_FOUND, _LONGEST_PROVED = 4, 20, 12, 8, 300


def check_claims(
    mount: Mount, workspace: Workspace | None, text: str, sources: Sequence[str] | None, question: str | None
) -> CheckResult:
    truth = PackTruth(mount) if sources is None else given_texts(sources)
    return check_text(text, truth, open_judge(workspace), question)


def source_of(knowledge: Knowledge, row: Row) -> SourceText:
    """A row in plain sentences."""
    if isinstance(row, Passage):
        return SourceText(row.id, row.source, row.text, " ".join((row.path, *row.questions[:3])), _section(row))
    if isinstance(row, Fact):
        return SourceText(row.id, row.source, as_sentence(fact_clause(row)))
    assert isinstance(row, Sense)
    defined = render(one for one in realize(plan_of(*define_sense(knowledge, row))) if one.act)
    cells = (f"The {name} of {row.lemma} is {value}" for name, value in row.attributes)
    text = "\n".join(filter(None, (defined, f"{row.lemma} is {row.gloss}" * _is_a_phrase(row), row.gloss, *cells)))
    return SourceText(row.id, row.source, text, " ".join(row.names))


def _section(row: Row | None) -> HeadingPath:
    return (*row.headings, row.title) if isinstance(row, Passage) else ()


def _is_a_phrase(sense: Sense) -> bool:
    """Whether the gloss leaves out its term, and opens as a noun phrase does."""
    opening = sense.gloss[:200]
    return opening.lower().startswith(("a ", "an ", "the ")) and term_key(sense.lemma) not in term_key(opening)


class PackTruth(Truth):
    """Gathers sources as a text names or resembles them. Make one for each text. `rows` are looked at first."""

    def __init__(self, mount: Mount, rows: Sequence[Row] = ()) -> None:
        super().__init__(source_of(mount.knowledge, row) for row in rows)
        self._mount, self._knowledge = mount, mount.knowledge
        self._rows: set[Row] = set()
        self.conflicts = open_conflicts(mount.knowledge)
        self._asked: set[str] = set()
        said = mount.register.discourse_markers
        markers = (*said.openings, *said.transitions, *said.closings, *mount.ethics.cautions)
        self.markers = [one.strip() for one in markers if one.strip()]

    def gather(self, sentences: Iterable[str], *, may_quote: bool = True) -> None:
        for sentence in (" ".join(one.split()) for one in sentences):
            names = self._names(sentence)
            rows = list(self._rows_for(sentence, names))
            self.index.add(source_of(self._knowledge, row) for row in rows if row not in self._rows)
            self._rows.update(rows)
            for prompt in self._prompts_for(sentence, names, rows) if may_quote else ():
                if prompt not in self._asked:
                    self._asked.add(prompt)
                    self.index.add(self._answer(prompt))

    def prove(self, sentence: str) -> tuple[bool, Sequence[ClaimEvidence]] | None:
        if not (claim := self._claim(sentence)):
            return None
        try:
            with Budget.current():
                findings = chains.settle(self._knowledge, claim)
        except TooLargeError:
            return None
        if len(findings) != 1:
            return None
        rows: Sequence[Row] = findings[0].chain or (findings[0].subject,)
        evidence = [ClaimEvidence(row.id, row.source, source_of(self._knowledge, row).text) for row in rows]
        return findings[0].holds != claim.negated, evidence

    def _claim(self, sentence: str) -> Question | None:
        if len(sentence) > _LONGEST_PROVED or not self._knowledge.facts:
            return None
        claim = self._mount.reader.questions.claim(_AGREEMENT.sub("", sentence, count=1).replace("*", "").strip())
        return claim if claim and not claim.unknown else None

    def _names(self, sentence: str) -> list[str]:
        """The terms that a sentence opens with, quotes or holds."""
        words, names = sentence.split()[:12], self._knowledge.names
        starts = (" ".join(words[start:end]).strip(":,*") for start in (0, 1) for end in range(len(words), start, -1))
        quoted = [text.rstrip(".") for text in _QUOTED.findall(sentence)[:_MOST_NAMES]]
        opening = next(filter(names.find, starts), "")
        found = opening, *filter(names.find, quoted), *names.within(sentence, _MOST_NAMES)
        return list(dict.fromkeys(filter(None, found)))[:_MOST_NAMES]

    def _rows_for(self, sentence: str, names: Sequence[str]) -> Iterator[Row]:
        from core_runtime.assistant.matching.search import rows_with_words

        for name in names:
            for sense in self._knowledge.names.find(name)[:_MOST_SENSES]:
                yield sense
                yield from self._knowledge.facts_from(sense)[:_MOST_FACTS]
        yield from rows_with_words(self._knowledge, sentence, _MOST_FOUND)

    def _prompts_for(self, sentence: str, names: Sequence[str], rows: Sequence[Row]) -> Iterator[str]:
        """The questions whose answers could hold the sentence."""
        yield from (question.format(name) for name in names for question in _QUESTIONS)
        yield from (f"What does “{text}” mean?" for text in _QUOTED.findall(sentence)[:1])
        heading = sentence.removesuffix(":")
        yield from (heading, sentence.partition(":")[0])
        for row in (row for row in rows if isinstance(row, Passage)):
            if row.path.startswith(heading) or row.path.endswith(heading) or row.parts > 1:
                yield row.name
        words = _HEAD.split(sentence)[0].rstrip(".").split()[:30]
        # A hedge may stand before the claim.
        claims = (self._claim(" ".join(words[at:])) for at in range(min(len(words), 5)))
        if (claim := next(filter(None, claims), None)) and claim.relation:
            subject, target = (term.senses[0] for term in claim.terms)
            question = claim_question(subject, claim.relation, target, negated=claim.negated)
            yield from (question, f"Why {question}", f"What causes “{target.lemma}”?")
        if sentence.lower().startswith("each is a kind of"):
            kinds = [fact.subject for row in rows if isinstance(row, Sense) for fact in self._knowledge.facts_to(row)]
            named = sorted({one.lemma for one in kinds if one in self._rows})[:_MOST_FACTS]
            yield from (f"Compare “{one}” and “{other}”." for one, other in combinations(named, 2))

    def _answer(self, prompt: str) -> Iterator[SourceText]:
        """What the mount says to a prompt that it reads exactly, if that rests on the packs."""
        if self._mount.reader.read_exactly(prompt):
            response = Conversation().take(prompt, self._mount)
            if cited := [row for row in response.evidence if row.pack_id and response.arm != "match"]:
                text, section = TAG.sub("", response.pre_decoration_surface), _section(self._knowledge.row(cited[0].id))
                yield SourceText(cited[0].id, cited[0].source, text, section=section, is_a_copy=True)
