"""The questions that went unanswered or were disliked, grouped by likeness. It reads no file."""

import math
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import combinations_with_replacement, islice

from core_runtime.assistant.conversation.memory import Conversation
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.conversation.offers import OFFERS, closest, offer_of
from core_runtime.assistant.conversation.response import Offer
from core_runtime.assistant.knowledge.passage_index import question_key
from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.assistant.matching.words import is_searched, stem
from core_runtime.assistant.reasoning.verdict import Verdict
from core_runtime.review.decisions import GapDecision
from core_runtime.serving.asked_questions import AskedQuestion, AskedSoFar
from core_runtime.text.tokens import words_in

_WORDINGS_SHOWN, _LONGEST_READ, _READ_FIRST = 10, 600, 2_000
_STRAY, _HEAVIEST, _COMPARED = 5_000, 4, 8


@dataclass(frozen=True, slots=True)
class GapWording:
    """One way in which a question was put. `turn_id` is its latest turn, by which a decision names it.

    `key` stays the same when it is asked again. A new decision replaces the `decisions` that stand on it.
    """

    turn_id: str
    prompt: str
    asked: int
    disliked: int
    last_asked: datetime
    key: str
    decisions: Sequence[GapDecision]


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
    disliked_rows: tuple[str, ...]


def find_gaps(
    asked: AskedSoFar, turns: Container[str], decisions: Sequence[GapDecision], mount: Mount, most: int
) -> tuple[list[Gap], int]:
    """The `most` commonest gaps, and how many there are. `turns` are those that reviewers have settled."""
    standing: dict[str, list[GapDecision]] = {}
    for one in decisions:
        for key in {question_key(one.prompt), question_key(one.title if one.text and one.title else one.prompt)}:
            standing.setdefault(key, []).append(one)
    wordings = sorted(_open_wordings(asked, turns, standing, mount), key=lambda one: _rank([one]))

    def still_open(some: Sequence[_OpenWording]) -> list[_OpenWording]:
        return [one for one in some if one.listed.disliked or not _is_answered(one.listed.prompt, mount)]

    # Reading a wording again is the costly part, so a rare one is read only when its group comes up to be shown.
    groups = iter(sorted(_grouped(still_open(wordings[:_READ_FIRST]) + wordings[_READ_FIRST:]), key=_rank))
    shown = sorted(islice(filter(None, map(still_open, groups)), most), key=_rank)
    return [_gap(group, mount) for group in shown], len([*shown, *groups])


def _rank(group: Sequence[_OpenWording]) -> tuple[int, int, float]:
    listed = [one.listed for one in group]
    latest = max(one.last_asked for one in listed).timestamp()
    return -sum(one.asked for one in listed), -sum(one.disliked for one in listed), -latest


def _open_wordings(
    asked: AskedSoFar, decided: Container[str], standing: Mapping[str, Sequence[GapDecision]], mount: Mount
) -> Iterator[_OpenWording]:
    """A decision closes every turn of its wording so far. A later dislike opens it again.

    So does a later turn with no answer, if the packs did not learn this wording, as when it was reworded.
    """
    by_key: dict[str, list[AskedQuestion]] = {}
    for question in asked.questions:
        by_key.setdefault(question.key, []).append(question)
    for key, turns in by_key.items():
        since = turns[max((at + 1 for at, one in enumerate(turns) if one.turn_id in decided), default=0) :]
        disliked = [one for one in since if asked.helpful.get(one.turn_id) is False]
        own, earlier, latest = [one for one in since if one.fate != "followed"], standing.get(key, ()), turns[-1]
        is_open = own and own[-1].fate == "unanswered" and all(one.sampled for one in earlier)
        is_unanswered = is_open and not (disliked and _is_answered(latest.prompt, mount))
        if disliked or is_unanswered:
            count = len([one for one in own if is_unanswered and one.fate == "unanswered"]) or len(disliked)
            yield _OpenWording(
                GapWording(latest.turn_id, latest.prompt, count, len(disliked), latest.at, key, earlier),
                frozenset(stem(word) for word in words_in(latest.prompt[:_LONGEST_READ]) if is_searched(word)),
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
    """Each joins the commonest group whose first wording is like it.

    A rare stem weighs more, but one that heavy traffic hardly holds is a name, a number or a slip. A wording is
    compared with only a few groups for each pair of its heaviest stems, so the time grows in step with the traffic.
    """
    held, total = Counter(word for one in wordings for word in one.stems), len(wordings)
    weights = {word: math.log1p(total / count) if count * _STRAY >= total else 0.5 for word, count in held.items()}
    groups: list[list[_OpenWording]] = []
    holders: dict[tuple[str, str], list[int]] = {}
    for one in wordings:
        heaviest = sorted(one.stems, key=lambda word: (-weights[word], word))[:_HEAVIEST]
        pairs = [*combinations_with_replacement(heaviest, 2)]
        near = sorted({at for pair in pairs for at in holders.get(pair, ())[:_COMPARED]})
        if home := next((groups[at] for at in near if _is_alike(one.stems, groups[at][0].stems, weights)), None):
            home.append(one)
        else:
            for pair in pairs:
                holders.setdefault(pair, []).append(len(groups))
            groups.append([one])
    return groups


def _is_alike(one: frozenset[str], other: frozenset[str], weights: Mapping[str, float]) -> bool:
    """What they share outweighs the rest. A word in place of another, as "sick" for "vacation", counts double."""
    shared, mine, theirs = (sum(map(weights.__getitem__, some)) for some in (one & other, one - other, other - one))
    return shared >= mine + theirs + 2 * min(mine, theirs) and (len(one & other) > 1 or not (mine and theirs))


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
