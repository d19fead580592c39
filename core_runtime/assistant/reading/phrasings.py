"""The ways of asking that the reader knows.

In a phrasing, `{}` is a term, `a|b` is a choice, `[...]` is optional and `+` joins the words of one choice.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from core_runtime.assistant.english.verbs import Wording, base_of, participles
from core_runtime.assistant.knowledge.rows import DISJOINT_WITH, IS_A, PART_OF, Relation
from core_runtime.assistant.reading.question import Intent, Wanted

SLOT = "{}"

_GIVE = "give+me|give+us|give|show+me|show|provide|name|list|share|what+is|what+are|what+would+be"
_WHAT = "what [exactly] is|are [exactly]"
_WE = "i|you|we|one"
_TERM_PHRASINGS: dict[tuple[Intent, Wanted], tuple[str, ...]] = {
    (Intent.DEFINITION, "meaning"): (
        f"{_WHAT} {{}}",
        "who is|are {}",
        "what does|do {} mean|refer+to|signify|denote",
        "what is meant by {}",
        f"what do|does {_WE} mean by {{}}",
        "define|explain|defining|explaining {}",
        "[explain|explaining] what {} is|are|means|mean|refers+to",
        f"[{_GIVE}] [the|a] meaning|definition of|for {{}}",
        "explain the meaning of {}",
        f"how do|would|does {_WE} define {{}}",
        "how is|are {} defined",
        "what does it mean [to+be|for+something+to+be] {}",
        "look+up {}",
        "is|are there [any|such+a+thing+as] {}",
        "{} [-|–|—] what is|are it|that|they",
        "{} meaning|definition|means+what|is+what",
        "define|explain|what+is|what+are {} and {}",
        "what is|are {} [and] what is|are {}",
    ),
    (Intent.DEFINITION, "expansion"): (
        "what does|do {} stand for",
        "what is {} short for",
        "what {} stands+for|is+short+for",
        "expand|spell+out {}",
        "[what+is] the full form|name of {}",
    ),
    (Intent.RECALL, "meaning"): (
        "[do+you] recall|remember {}",
        "[do+you] recall|remember what {} is|are|means|mean",
        "[do+you] recall|remember the meaning|definition of {}",
        "remind me|us of|about {}",
        "remind me|us [of] what {} is|are|means|mean",
        "remind me|us what is|are {}",
        "remind me|us of the meaning|definition of {}",
        "what was {} again",
        "what do you remember|recall about|of {}",
    ),
    (Intent.COMPARISON, "meaning"): (
        "compare|contrast|compare+and+contrast|distinguish|distinguish+between {} and|with|to|from|vs|versus {}",
        "[what+is|what+are|explain|describe] [the] difference|differences|distinction between {} and {}",
        "is|are there [a|any] difference|differences between {} and {}",
        "{} vs|versus|v|compared+to|compared+with {}",
        "how does|do {} differ+from|compare+to|compare+with {}",
        "how is|are {} different from|to {}",
        "how do {} and {} differ|compare",
        "how are {} and {} different",
        "what distinguishes {} from {}",
    ),
    (Intent.COMPARISON, "link"): (
        "how is|are {} related|connected|linked to|with {}",
        "how does|do {} relate to {}",
        "how are {} and {} related|connected|linked",
        "how do {} and {} relate",
        "[what+is|explain] [the] relation|relationship|connection|link between {} and {}",
    ),
    (Intent.PROCEDURE, "meaning"): (
        f"how do|does|can|should|would|could|might {_WE} [do|perform|carry+out] {{}}",
        "[explain|show+me|teach+me] how to [do|perform|carry+out] {}",
        f"[{_GIVE}] [the] steps|procedure of|for|in|to {{}}",
        "walk me|us through [how+to|the+steps+of|the+steps+to] {}",
        "how is|are {} done|performed|carried+out",
    ),
    (Intent.NARRATIVE, "meaning"): (
        "tell me|us [more|all|something|everything|a+bit|a+little] about {}",
        "what do you know about {}",
        "what can you tell me|us about {}",
        "describe|talk+about|say+more+about {}",
        "give me|us an overview of {}",
    ),
    (Intent.EXAMPLE, "meaning"): (
        f"[{_GIVE}|do+you+have|have+you+got] [an|some|one|any|a+few] example|examples|instance of {{}}",
        "is|are there [an|some|any] example|examples of {}",
        "[an|some] example|examples of {}",
        "illustrate {}",
    ),
    (Intent.CAUSE, "causes"): (
        "what causes {}",
        "what is|are the cause|causes of {}",
        "what is|are {} caused by",
        "why does|do {} happen|occur|arise|exist",
        "why is|are there {}",
        "what brings+about|gives+rise+to {}",
    ),
    (Intent.CAUSE, "objects"): ("what is|are the effect|effects|consequences of {}",),
}

COURTESY_BEFORE = (
    "please|kindly|hi|hello|hey|ok|okay|so|and|well|sorry|excuse+me|quick+question|just|thanks",
    "hi|hello|hey there",
    "can|could|would|will you",
    "can|could i get|have",
    "do you know",
    "i want|need|would+like to know|understand",
    "i wonder|am+wondering|was+wondering",
    "tell me|us",
    "explain to me|us",
    "help me understand",
    "any|no idea",
    "i do not know",
    "i am not sure",
    "i would like",
    "would|do you mind",
    "telling me|us",
)
COURTESY_AFTER = (
    "please|thanks|thank+you|exactly|again|for+me|to+me|briefly",
    "in simple|plain terms|words|english",
)
QUESTION_BEFORE = (
    "is it true|the+case that",
    "[do+you+know|tell+me] whether|if",
    "verify|confirm|check that|whether",
)
QUESTION_AFTER = (
    "right|correct|is+that+right|is+that+correct|is+that+true|true+or+false",
    "is|are|does|do|can [not] it|they",
)


class Phrasing(NamedTuple):
    """One way of asking, spelled out. A `passive` one names the relation's object first."""

    parts: tuple[str, ...]
    intent: Intent
    wanted: Wanted
    relation: Relation | None = None
    negated: bool = False
    passive: bool = False


def spell_out(pattern: str) -> Iterator[tuple[str, ...]]:
    """Every sequence of words that a pattern stands for."""
    choices = [
        [tuple(choice.split("+")) for choice in part.strip("[]").split("|")] + [()] * part.startswith("[")
        for part in pattern.split()
    ]
    return (sum(chosen, ()) for chosen in product(*choices))


def _phrasings(
    pattern: str, intent: Intent, wanted: Wanted, relation: Relation, negated: bool = False
) -> list[Phrasing]:
    if relation is DISJOINT_WITH:
        return [] if negated else _phrasings(pattern, intent, wanted, IS_A, True)
    return [Phrasing(parts, intent, wanted, relation, negated) for parts in spell_out(pattern)]


@cache
def term_phrasings() -> list[Phrasing]:
    asked = ((pattern, kind) for kind, patterns in _TERM_PHRASINGS.items() for pattern in patterns)
    return [Phrasing(parts, *kind) for pattern, kind in asked for parts in spell_out(pattern)]


def _verb_parts(relation: Relation) -> tuple[str, str, str]:
    """The auxiliary of a question, what follows its subject, and the verb of a plain statement."""
    wording = Wording.parse(relation.wording.lower())
    if relation is IS_A:
        rest = "[a+kind+of|a+type+of|a+sort+of|a+form+of|kinds+of|types+of|forms+of]"
    else:
        rest = "[a] part|parts of" if relation is PART_OF else wording.rest
    if wording.takes_do:
        return "does|do", f"{base_of(wording.verb)} {rest}", f"{wording.verb}|{base_of(wording.verb)} {rest}"
    auxiliary = "is|are" if wording.verb == "is" else wording.verb
    return auxiliary, rest, f"{auxiliary} {rest}"


@cache
def relation_phrasings(relation: Relation) -> list[Phrasing]:
    """The questions that can be asked with a relation's wording."""
    auxiliary, rest, verb = _verb_parts(relation)
    found = []
    for why, intent, wanted in (("", Intent.VERIFICATION, "truth"), ("why", Intent.CAUSE, "reason")):
        every = "[every|each|all]" if relation is IS_A else ""
        patterns = {
            f"{why} {auxiliary} {every} {{}} {rest} {{}}": False,
            f"{why} {auxiliary} {{}} not {rest} {{}}": True,
            # A negative question is read literally, whichever answer it seems to expect.
            f"{why} {auxiliary} not {{}} {rest} {{}}": True,
        }
        for pattern, negated in patterns.items():
            found += _phrasings(pattern, intent, wanted, relation, negated)  # type: ignore[arg-type]
    intent = Intent.CAUSE if relation.causal else Intent.RECALL
    if relation is IS_A:
        found += _phrasings("what is|are {} a+kind+of|a+type+of|kinds+of|types+of", intent, "objects", relation)
        found += _phrasings("what+are|list|name [the|some] kinds|types of {}", intent, "subjects", relation)
        found += _phrasings("what|which kinds|types of {} are+there|exist", intent, "subjects", relation)
    elif relation is not DISJOINT_WITH:
        found += _phrasings(f"what {verb} {{}}", intent, "subjects", relation)
        found += _phrasings(f"what {auxiliary} {{}} {rest}", intent, "objects", relation)
        found += _phrasings(f"what {auxiliary} not {rest} {{}}", intent, "subjects", relation, True)
        for subject in ("{} not", "not {}"):
            found += _phrasings(f"what {auxiliary} {subject} {rest}", intent, "objects", relation, True)
    if relation is PART_OF:
        found += _phrasings("what are the parts of {}", intent, "subjects", relation)
    return found + _passives(relation, intent)


def _passives(relation: Relation, listing: Intent) -> list[Phrasing]:
    """The questions in the passive voice, for a wording that is one verb."""
    wording = Wording.parse(relation.wording.lower())
    if wording.rest or not wording.takes_do:
        return []
    done_by = f"{'|'.join(participles(base_of(wording.verb)))} by"
    found = [
        *_phrasings(f"is|are {{}} {done_by} {{}}", Intent.VERIFICATION, "truth", relation),
        *_phrasings(f"is|are not {{}} {done_by} {{}}", Intent.VERIFICATION, "truth", relation, True),
        *_phrasings(f"is|are {{}} not {done_by} {{}}", Intent.VERIFICATION, "truth", relation, True),
        *_phrasings(f"why is|are {{}} {done_by} {{}}", Intent.CAUSE, "reason", relation),
        *_phrasings(f"what is|are {{}} {done_by}", listing, "subjects", relation),
        *_phrasings(f"what is|are {done_by} {{}}", listing, "objects", relation),
    ]
    return [phrasing._replace(passive=True) for phrasing in found]


@cache
def statement_phrasings(relation: Relation) -> list[Phrasing]:
    """The claims that can be stated with a relation's wording."""
    auxiliary, rest, verb = _verb_parts(relation)
    patterns = {f"{{}} {verb} {{}}": False, f"{{}} {auxiliary} not {rest} {{}}": True}
    if relation is IS_A:
        patterns |= {f"every|each|all {{}} {verb} {{}}": False, f"no {{}} {verb} {{}}": True}
    return [
        phrasing
        for pattern, negated in patterns.items()
        for phrasing in _phrasings(pattern, Intent.VERIFICATION, "truth", relation, negated)
    ]
