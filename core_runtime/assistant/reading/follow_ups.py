"""Reads what makes sense only in a conversation: follow-ups, the choice of an offer, and small talk."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Literal, NamedTuple

from core_runtime.assistant.english.lexicon import QUESTION_WORDS, closed
from core_runtime.assistant.english.terms import counted, quoted
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Evidence, Passage, Sense
from core_runtime.assistant.reading.lookups import RowRequest
from core_runtime.assistant.reading.phrasings import spell_out
from core_runtime.assistant.reading.question import Intent, Question, Term
from core_runtime.assistant.reading.question_reader import split_words, strip_courtesies
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason

_ORDINALS = {"first": 1, "1st": 1, "one": 1, "second": 2, "2nd": 2, "two": 2, "third": 3, "3rd": 3, "three": 3}
_PICK = re.compile(
    r"(?:(?:show|open|give|pick|choose|tell)(?: me)?(?: about| more about)? )?"
    r"(?:the )?(?:number |no |option |offer |#)?"
    rf"(\d{{1,2}}|last|{'|'.join(_ORDINALS)})(?: one| option| result| offer)?"
)
_WHAT_ABOUT = re.compile(
    r"(?is)\s*(?:(?:ok|okay|so|thanks),?\s+)?(?:(?:and,?\s+)?(?:what|how)\s+about|and(?:\s+for)?)\s+(.+?)[\s?.!]*"
)
_PRONOUN = re.compile(r"\b(?:it|they|them|that|this|(its|their))\b(?!['’])", re.I)
_CONTINUES = re.compile(r"(?i)\W*(?:ok(?:ay)?\W+)?(?:and|but|also|(?:what|how) about|what if)\b")
_LONGEST, _LONGEST_FOLLOW_UP = 200, 10
FOLLOW_UP = "read: a follow-up"
"""The step that marks the refusal of a follow-up, for which nothing is searched."""
Remarked = Literal["greeting", "thanks", "farewell", "help"]
RemarkKind = Remarked | Literal["more", "source", "person"]
_REMARKS: dict[RemarkKind, tuple[str, ...]] = {
    "greeting": ("hi|hello|hey|hiya|howdy|greetings|yo [there|all|everyone|again]", "[good] morning|afternoon|evening"),
    "thanks": (
        "[great|perfect|cool|awesome|nice|got+it|many] thanks|thank+you|thx|ty|cheers [a+lot|so+much|very+much]"
        " [that+helps|that+helped|for+the+help|for+your+help|that+is+all]",
        "ok|okay|great|perfect|cool|got+it|i+see|that+helps|that+helped|makes+sense|no+thanks|much+appreciated",
    ),
    "farewell": ("[thanks|thank+you] bye|goodbye|bye+bye|good+night|see+you [later|for+now]",),
    "help": (
        "help [me]",
        "i need [some] help",
        "what [else|questions|things|kind+of+questions|kinds+of+things] can|should|may i ask [you] [about|here]",
        "what [else] can|do you do|know|answer|cover|help+with|help+me+with|know+about",
        "what topics|subjects do+you+cover|do+you+know|are+there|can+i+ask+about",
        "how can you help [me]",
        "how do i use this|you",
        "how does this work",
        "who|what are you",
    ),
    "person": (
        "are+you|is+this|am+i+talking+to [a|an] [real] person|human|bot|robot|chatbot|ai|real",
        "[i+need|i+want|can+i|let+me|get+me|give+me] [to] [talk+to|speak+to|speak+with|chat+with] [a|an] [real|live]"
        " human|person|agent|representative|someone",
    ),
    "more": (
        "[tell+me|show+me|say|give+me] [a+bit|a+little|some] more [detail|details|info|information]"
        " [about+it|about+that|about+this|on+that|on+this]",
        "go+on|continue|keep+going|elaborate|what+else|anything+else|next|next+part|the+rest|is+there+more",
    ),
    "source": (
        "where is|was that|this|it [from|written|stated]",
        "where did|does that|this|it come from",
        "where did|do you get|find|read that|this|it [information|info|answer] [from]",
        "where does it say that|so",
        "[what+is|what+are] [the|your] source|sources|citation|reference [for+that|for+this|of+that]",
        "do you have a source|reference [for+that|for+this]",
        "how do you know [that|this]",
        "says who",
    ),
}
_COURTESIES: dict[Remarked, frozenset[str]] = {
    "farewell": closed("bye goodbye"),
    "thanks": closed("thanks thank thx cheers"),
    "greeting": closed("hi hello hey"),
}
_FILLERS = closed("am and are doing everything helpful how i it needed really today very was what")


class Thread(NamedTuple):
    """What follow-ups refer to. It holds names and not rows, so it outlives a change of release.

    `frame` is the last question about a term, as the text before and after that term. `cited` is the last answer's
    evidence, and `shown` is the ids of all that has been served on the topic. Where there is no topic, `near` is that
    of the first offer. It is only a guess, so it guides a search and never an exact answer.
    """

    topic: str = ""
    frame: tuple[str, str] = ("What is ", "?")
    cited: tuple[Evidence, ...] = ()
    shown: frozenset[str] = frozenset()
    offers: tuple[str, ...] = ()
    near: str = ""


@dataclass(frozen=True, slots=True)
class SmallTalk:
    kind: Remarked
    intent: ClassVar[Intent] = Intent.SMALL_TALK

    def signature(self) -> list[object]:
        return [self.intent.value, self.kind]


@dataclass(frozen=True, slots=True)
class SourceRequest:
    cited: tuple[Evidence, ...]
    intent: ClassVar[Intent] = Intent.LOOKUP

    def signature(self) -> list[object]:
        return [self.intent.value, "source", [row.id for row in self.cited]]


def read_pick(prompt: str, thread: Thread, knowledge: Knowledge) -> RowRequest | Refusal | None:
    """The offer that "2" or "the second one" chooses."""
    pick = next(filter(None, map(_PICK.fullmatch, _phrases(prompt))), None)
    if not pick:
        return None
    number = len(thread.offers) if pick[1] == "last" else _ORDINALS.get(pick[1]) or int(pick[1])
    if not 1 <= number <= len(thread.offers):
        return _dead_end(f"I made {counted(len(thread.offers), 'offer')}, so there is no number {number}.")
    if not isinstance(row := knowledge.latest(thread.offers[number - 1]), Sense | Passage):
        return _dead_end("That offer is no longer in the packs.")
    return RowRequest((row,))


def read_remark(
    prompt: str, thread: Thread, knowledge: Knowledge
) -> SmallTalk | SourceRequest | RowRequest | Question | Refusal | None:
    """Small talk, "tell me more" or "where is that from?"."""
    if (kind := _remark_in(list(_phrases(prompt)))) == "person":
        return _dead_end("I am a program, and cannot pass you to a person.")
    if kind != "more" and kind != "source":
        return SmallTalk(kind) if kind else None
    if not thread.cited:
        return _dead_end(
            "Choose an offer by its number first." if thread.offers else "I have given no answer to go on from."
        )
    return SourceRequest(thread.cited) if kind == "source" else _more(thread, knowledge)


def _more(thread: Thread, knowledge: Knowledge) -> RowRequest | Question | Refusal:
    """The next part, section or subsection that has not been shown, or else the entry with its facts and cells."""
    rows = [row for cited in thread.cited if isinstance(row := knowledge.row(cited.id), Sense | Passage)]
    senses = knowledge.names.find(thread.topic)
    for row in (*rows, *senses):
        if following := next((one for one in knowledge.passage_index.read_on(row) if one.id not in thread.shown), None):
            return RowRequest((following,), continues=True)
    for sense in senses[:1]:
        facts = [*knowledge.facts_from(sense), *knowledge.facts_to(sense)][:1]
        if any(row.id not in thread.shown for row in (sense, *facts)):
            return Question(Intent.NARRATIVE, "meaning", (Term(thread.topic, (0, 0), tuple(senses)),))
    return _dead_end(f"That is all that the packs hold on {quoted(thread.topic, 80) if thread.topic else 'that'}.")


def only_goes_on(prompt: str) -> bool:
    """Whether it asks nothing of its own, as with "2" or "tell me more"."""
    phrases = list(_phrases(prompt))
    return any(map(_PICK.fullmatch, phrases)) or _remark_in(phrases) in ("more", "source")


def leans_on_the_topic(prompt: str) -> bool:
    """Whether a short prompt refers back: with a pronoun, by opening with "and", or as a lone "why?"."""
    words = [word.text for word in split_words(prompt[:_LONGEST])]
    refers_back = _PRONOUN.search(prompt) or _CONTINUES.match(prompt) or QUESTION_WORDS.issuperset(words)
    return bool(refers_back) and 0 < len(words) <= _LONGEST_FOLLOW_UP


def completions(prompt: str, thread: Thread) -> Iterator[str]:
    """What a follow-up may stand for, as it would be asked on its own."""
    if len(prompt) > _LONGEST:
        return
    if other := _WHAT_ABOUT.fullmatch(prompt):
        before, after = thread.frame
        yield f"{before}{other[1]}{after}"
        yield f"{other[1]} of {thread.topic}"
        yield f"What is {other[1]}?"
    for pronoun in _PRONOUN.finditer(prompt) if thread.topic else ():
        yield prompt[: pronoun.start()] + thread.topic + "'s" * bool(pronoun[1]) + prompt[pronoun.end() :]


def _phrases(prompt: str) -> Iterator[str]:
    for core in strip_courtesies(split_words(prompt)) if len(prompt) <= _LONGEST else ():
        yield " ".join([word.text for word in core])


def _dead_end(why: str) -> Refusal:
    return Refusal(RefusalReason.NO_EVIDENCE, f"{why} Ask a question to go on.", steps=(FOLLOW_UP,))


def _remark_in(phrases: Sequence[str]) -> RemarkKind | None:
    """`phrases` is the prompt in lower case, and then the same with more and more courtesies left out."""
    kinds = [kind for phrase in phrases if (kind := _listed().get(phrase))]
    # In "hi, tell me more" the greeting is only a courtesy.
    if kind := next((kind for kind in kinds if kind not in _COURTESIES), kinds[0] if kinds else None):
        return kind
    if not phrases or not _courteous_words().issuperset(words := phrases[0].split()):
        return None
    return next((kind for kind, marks in _COURTESIES.items() if marks.intersection(words)), None)


@cache
def _listed() -> dict[str, RemarkKind]:
    return {
        " ".join(words): kind for kind, patterns in _REMARKS.items() for one in patterns for words in spell_out(one)
    }


@cache
def _courteous_words() -> frozenset[str]:
    """People string these together in any order: "cool, thanks, that helped a lot"."""
    return _FILLERS.union(*(phrase.split() for phrase, kind in _listed().items() if kind in _COURTESIES))
