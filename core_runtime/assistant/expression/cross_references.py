"""Follows a gloss that only points to other entries: "See dictionary." """

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from core_runtime.assistant.english.lexicon import FUNCTION_WORDS, closed
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Sense

_POINTER = re.compile(
    r"[(\[]?(?:(?:please )?see(?: also| under| (?:the )?(?:entry|definition) (?:for|of))?:? |cf\.? |same as "
    r"|(?:an? )?synonym (?:of|for) |→ ?)(?P<names>.+)",
    re.IGNORECASE,
)
_BETWEEN_NAMES = re.compile(r"[;,] (?:and |or )?| and | or ")
_PLACE = re.compile(r",? \(?(?:above|below)\)?$")
_NOT_IN_A_NAME = FUNCTION_WORDS - closed("of")
_LONGEST_POINTER, _LONGEST_MISSING_NAME = 300, 5
MOST_FOLLOWED = 12


@dataclass(frozen=True, slots=True)
class Trail:
    """Where a cross-reference leads, through any further ones.

    `reached` has each entry once, with the name that led to it. `missing` are the names that no pack holds. `circular`
    says that the entries only point to each other, and `cut` that there were more than `MOST_FOLLOWED`.
    """

    reached: Mapping[Sense, str]
    missing: tuple[str, ...] = ()
    circular: bool = False
    cut: bool = False


def follow(knowledge: Knowledge, sense: Sense) -> Trail | None:
    """The trail from a sense, if its gloss is a bare cross-reference."""
    if not (pending := _targets(knowledge, sense)):
        return None
    reached: dict[Sense, str] = {}
    missing, ends = [], False
    for name, senses in pending:
        if not senses:
            missing.append(name)
        for target in senses:
            if target is sense or target in reached:
                continue
            if len(reached) == MOST_FOLLOWED:
                return Trail(reached, tuple(missing), cut=True)
            reached[target] = name
            onward = _targets(knowledge, target)
            pending += onward
            ends = ends or not onward
    return Trail(reached, tuple(dict.fromkeys(missing)), circular=not (ends or missing))


def referred_to(knowledge: Knowledge, senses: Iterable[Sense]) -> list[Sense]:
    """The other entries that are served when these senses are defined."""
    return [target for sense in senses if (trail := follow(knowledge, sense)) for target in trail.reached]


def _targets(knowledge: Knowledge, sense: Sense) -> list[tuple[str, Sequence[Sense]]]:
    """Each name that a gloss points to, with its senses. Empty if the gloss says anything else."""
    gloss = knowledge.glosses(sense)[0].gloss
    if len(gloss) > _LONGEST_POINTER or not (found := _POINTER.fullmatch(" ".join(gloss.split()))):
        return []
    # A verb may be defined as "see clearly".
    if sense.pos == "verb" and gloss.startswith("see "):
        return []
    names = found["names"].rstrip(".")
    names = names.rstrip(".)]") if gloss.lstrip()[0] in "([" else names
    names = _PLACE.sub("", names)
    if senses := _senses(knowledge, sense, names):
        return [(_bare(names), senses)]
    targets = [(_bare(name), _senses(knowledge, sense, name)) for name in _BETWEEN_NAMES.split(names)]
    return targets if all(senses or _could_be_a_term(name) for name, senses in targets) else []


def _senses(knowledge: Knowledge, pointer: Sense, name: str) -> Sequence[Sense]:
    """A glossary points to its own entry where it has one, and otherwise to any pack's."""
    find = knowledge.names.find
    senses = find(_bare(name)) or find(_bare(re.sub(r"^(?:the|an?) ", "", name, flags=re.IGNORECASE)))
    return [one for one in senses if one.pack_id == pointer.pack_id and one is not pointer] or senses


def _bare(name: str) -> str:
    return name.strip("“”\"‘’' ").rstrip(".")


def _could_be_a_term(name: str) -> bool:
    words = name.lower().split()
    is_short = 0 < len(words) <= _LONGEST_MISSING_NAME
    return is_short and _NOT_IN_A_NAME.isdisjoint(words) and not re.search(r"[.:/@]|\b\d", name)
