"""The questions that went unanswered or were disliked, grouped by likeness. It reads no file."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from core_runtime.assistant.conversation.memory import Conversation
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.offers import OFFERS, closest, offer_of
from core_runtime.assistant.conversation.response import Offer
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.assistant.matching.words import is_searched, stem
from core_runtime.assistant.reasoning.verdict import Verdict
from core_runtime.serving.asked_questions import AskedQuestion, AskedSoFar
from core_runtime.text.tokens import words_in

_MOST_GROUPED, _WORDINGS_SHOWN, _LONGEST_READ = 5_000, 10, 600
_ALIKE, _ALIKE_WITH_ONE_OFFER = 0.5, 0.25


@dataclass(frozen=True, slots=True)
class GapWording:
    """One way in which a question was put. `turn_id` is its latest turn, by which a decision names it."""

    turn_id: str
    prompt: str
    asked: int
    disliked: int
    last_asked: datetime


@dataclass(frozen=True, slots=True)
class Gap:
    """`wordings` are the commonest of `wording_count`. `disliked_answers` were served, and `closest` might answer."""

    wordings: Sequence[GapWording]
    wording_count: int
    asked: int
    disliked: int
    disliked_answers: Sequence[Offer]
    closest: Sequence[Offer]


@dataclass(frozen=True, slots=True)
class _OpenWording:
    listed: GapWording
    stems: frozenset[str]
    offer: str | None
    disliked_rows: tuple[str, ...]


def find_gaps(asked: AskedSoFar, decided: Container[str], mount: Mount, most: int) -> tuple[list[Gap], int]:
    """The `most` commonest gaps, and how many there are. `decided` has the ids of the turns that reviewers settled."""
    wordings = sorted(_open_wordings(asked, decided, mount), key=lambda one: _rank([one]))
    groups = sorted(_grouped(wordings[:_MOST_GROUPED]), key=_rank) + [[one] for one in wordings[_MOST_GROUPED:]]
    return [_gap(group, mount) for group in groups[:most]], len(groups)


def _rank(group: Sequence[_OpenWording]) -> tuple[int, int, float]:
    listed = [one.listed for one in group]
    latest = max(one.last_asked for one in listed).timestamp()
    return -sum(one.asked for one in listed), -sum(one.disliked for one in listed), -latest


def _open_wordings(asked: AskedSoFar, decided: Container[str], mount: Mount) -> Iterator[_OpenWording]:
    """A decision closes every turn of its wording so far, and after it only a dislike opens the wording again."""
    by_key: dict[str, list[AskedQuestion]] = {}
    for question in asked.questions:
        by_key.setdefault(question.key, []).append(question)
    for turns in by_key.values():
        settled = max((at + 1 for at, one in enumerate(turns) if one.turn_id in decided), default=0)
        disliked = [one for one in turns[settled:] if asked.helpful.get(one.turn_id) is False]
        latest = turns[-1]
        is_unanswered = not settled and latest.fate == "unanswered" and not _is_answered(latest.prompt, mount)
        if disliked or is_unanswered:
            count = len({*disliked, *(one for one in turns if is_unanswered and one.fate == "unanswered")})
            yield _OpenWording(
                GapWording(latest.turn_id, latest.prompt, count, len(disliked), latest.at),
                frozenset(stem(word) for word in words_in(latest.prompt[:_LONGEST_READ]) if is_searched(word)),
                next(iter((*latest.offered, *latest.shown)), None),
                tuple(row for one in disliked for row in one.shown),
            )


def _is_answered(prompt: str, mount: Mount) -> bool:
    """Whether the packs have come to answer it exactly, or to hold it out of scope, since it was asked."""
    if mount.knowledge.is_out_of_scope(prompt):
        return True
    if len(prompt) > _LONGEST_READ or not mount.reader.read_exactly(prompt):
        return False
    response = Conversation().take(prompt, mount)
    return not response.refusal and response.verdict is not Verdict.UNKNOWN


def _grouped(wordings: Sequence[_OpenWording]) -> list[list[_OpenWording]]:
    """Each joins the commonest group whose first wording shares half of its stems, or a quarter and its first offer."""
    groups: list[list[_OpenWording]] = []
    holders: dict[str, list[int]] = {}
    for one in wordings:
        shared = Counter(at for word in one.stems for at in holders.get(word, ()))
        if (home := min((at for at, both in shared.items() if _is_alike(one, groups[at][0], both)), default=-1)) >= 0:
            groups[home].append(one)
        else:
            for word in one.stems:
                holders.setdefault(word, []).append(len(groups))
            groups.append([one])
    return groups


def _is_alike(one: _OpenWording, other: _OpenWording, shared: int) -> bool:
    enough = _ALIKE_WITH_ONE_OFFER if one.offer and one.offer == other.offer else _ALIKE
    return shared >= enough * (len(one.stems) + len(other.stems) - shared)


def _gap(group: Sequence[_OpenWording], mount: Mount) -> Gap:
    listed = [one.listed for one in group]
    served = dict.fromkeys(mount.knowledge.latest(row) for one in group for row in one.disliked_rows)
    near = closest(mount, " ".join(one.prompt[:_LONGEST_READ] for one in listed[:3]), OFFERS)
    return Gap(
        wordings=listed[:_WORDINGS_SHOWN],
        wording_count=len(listed),
        asked=sum(one.asked for one in listed),
        disliked=sum(one.disliked for one in listed),
        disliked_answers=[offer_of(row) for row in served if isinstance(row, Sense | Passage)][:OFFERS],
        closest=list(map(offer_of, near)),
    )
