"""Recognises remarks that ask nothing of the packs by themselves: a greeting, thanks, "tell me more"."""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.reading.phrasings import spell_out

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


def remark_in(phrases: Sequence[str]) -> RemarkKind | None:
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
