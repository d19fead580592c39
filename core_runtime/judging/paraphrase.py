"""Compares a claim with one sentence of a source, word by word and in order.

A claim fits if it takes whole clauses and changes none of their words. Without a model, one word in place of another
cannot be told from a change of meaning, so no synonym fits.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise, product
from typing import Literal, NamedTuple

from core_runtime.assistant.english.lexicon import closed, is_adverb, table
from core_runtime.judging.sources import SourceSentence
from core_runtime.statements.words import ClaimWord, Role, without_links
from core_runtime.text.values import compare_values

ClaimWords = Sequence[ClaimWord]
_OPPOSITES = [
    frozenset(pair.split("/"))
    for pair in closed(
        "must/may before/after over/under over/at_most under/at_least at_least/at_most more/less most/least "
        "above/below inside/outside if/unless always/not </> ≤/≥"
    )
]
# A change among these changes who does what, or to which cases it applies.
_TELLING_LINKS = closed("and or by from to for with")
_RESTRICTS = closed("for with during in on at from to by as")
_BARE_COMMA = re.compile(r", (?!(?:and|but|or|so|which|who)\b)")
_MOST_TURNS = 6
RELINKED = "it links the words in another way"


class Fit(NamedTuple):
    """`said` and `sourced` are the words that differ, in the claim and in the source, and `why` says how."""

    kind: Literal["fits", "differs", "falls_short"]
    shared: int
    why: str = ""
    said: ClaimWords = ()
    sourced: ClaimWords = ()


class _Gap(NamedTuple):
    """Words of the claim that stand where the source has others. Either may be empty."""

    said: ClaimWords
    sourced: ClaimWords


def compare(claim: ClaimWords, sentence: SourceSentence) -> Fit:
    """The best fit over the orders in which either could be put."""
    source, fits = sentence.words, []
    claim = list(_respelt(claim, source))
    claims, sources = list(_reordered(claim)), list(_reordered(source))
    for one, other in (*product(claims, [source]), *product([claim], sources[1:]), (claims[-1], sources[-1])):
        if (fit := _compared(one, other, sentence)).kind == "fits":
            return fit
        fits.append(fit)
    best = max(fits, key=lambda fit: (fit.shared, fit.kind == "differs"))
    return best if best.kind == "differs" else _swapped(claim, source) or best


def _respelt(claim: ClaimWords, source: ClaimWords) -> Iterator[ClaimWord]:
    """The claim, with each value that the source also has in the source's spelling."""
    sourced = [(value, list(words)) for value, words in groupby(source, lambda word: word.value) if value]
    for value, group in groupby(claim, lambda word: word.value):
        own = list(group)
        same = [words for other, words in sourced if value and compare_values(value, other) == "same"]
        if value and same and [word.key for word in own] not in ([word.key for word in words] for words in same):
            start, end = value.span
            own = [word._replace(start=start, end=end, clause=own[0].clause, value=value) for word in same[0]]
        yield from own


def _reordered(words: ClaimWords) -> Iterator[ClaimWords]:
    """The words as they are; with an opening phrase last, as "Y if X" for "If X, Y"; active; and with adverbs last."""
    yield words
    if words and words[0].role in (Role.LINK, Role.CONDITION, Role.LIMIT):
        cuts = [at for at in range(1, len(words)) if words[at].clause != words[at - 1].clause]
        yield from ([*words[at:], *words[:at]] for at in cuts[:_MOST_TURNS])
    for at in range(1, len(words) - 3):
        if words[at].key == "is" and words[at + 1].role is Role.CONTENT and words[at + 2].key == "by":
            own = [place for place, word in enumerate(words) if word.clause == words[at].clause]
            patient, agent = words[own[0] : at], words[at + 3 : own[-1] + 1]
            before_verb = [word for word in patient if word.role in (Role.MODAL, Role.NEGATION)]
            if all(word.role is Role.CONTENT or word.key == "of" for word in agent):
                patient = [word for word in patient if word not in before_verb]
                yield [*words[: own[0]], *agent, *before_verb, words[at + 1], *patient, *words[own[-1] + 1 :]]
            break
    if any(word.is_adverb for word in words):
        yield sorted(words, key=lambda word: (word.clause, word.is_adverb))


def _compared(claim: ClaimWords, source: ClaimWords, sentence: SourceSentence) -> Fit:
    codes = SequenceMatcher(None, [one.key for one in claim], [one.key for one in source], autojunk=False).get_opcodes()
    kept = without_links([word for tag, _, _, start, end in codes if tag == "equal" for word in source[start:end]])
    if len(kept) < 2:
        return Fit("falls_short", len(kept))
    used, first, last = {word.clause for word in kept}, source.index(kept[0]), source.index(kept[-1])
    is_a_step = _is_an_instruction(source, first, sentence)
    conflicts, faults = [], []
    for tag, start, end, source_start, source_end in codes:
        if tag != "equal":
            others = source[source_start:source_end]
            gap = _Gap(claim[start:end], [word for word in others if word.clause in used])
            if why := _conflict(gap):
                conflicts.append((why, gap))
            elif why := _fault(gap, sentence, is_a_step=is_a_step, is_inside=first < source_start <= last):
                faults.append((why, gap))
    if len(without_links(claim)) - len(kept) > len(kept) // 2 + len(sentence.of.heading.split()):
        added = [word for word in claim if word.key not in {one.key for one in kept}]
        faults.append(("it adds to the source", _Gap(added, ())))
    if dropped := _dropped_restriction(source, set(kept), used, last, sentence):
        faults.insert(0, ("it drops a condition", _Gap((), dropped)))
    if not is_a_step and (dropped := _dropped_alternative(source, used)):
        faults.append(("it drops an alternative", _Gap((), dropped)))
    if not conflicts and not faults:
        return Fit("fits", len(kept))
    # Two changes may cancel: "may not" is near to "must not", and "not after" to "before".
    is_plain = len(conflicts) == 1 or all(why == "the number differs" for why, _ in conflicts)
    why, gap = (conflicts or faults)[0]
    kind: Literal["differs", "falls_short"] = "differs" if conflicts and not faults and is_plain else "falls_short"
    return Fit(kind, len(kept), why, without_links(gap.said) or gap.said, without_links(gap.sourced) or gap.sourced)


def _conflict(gap: _Gap) -> str:
    """Why the two cannot both be so, if the gap is plainly such."""
    said, sourced = without_links(gap.said), without_links(gap.sourced)
    roles, keys = [word.role for word in (*said, *sourced)], {word.key for word in (*said, *sourced)}
    if roles == [Role.NEGATION]:
        return "the source says the opposite"
    if not (said and sourced):
        return ""
    one, other = said[0].value, sourced[0].value
    if one and other and all(word.value in (one, other) for word in (*said, *sourced)):
        part = "unit" if one.number == other.number else "number"
        return f"the {part} differs" * (compare_values(one, other) == "different")
    if len(roles) == 2 and keys in _OPPOSITES:
        return "the modal differs" if Role.MODAL in roles else "the source says the opposite"
    kinds = [{unit.kind for unit in words[0].units} for words in (said, sourced)]
    if len(roles) == 2 and kinds[0] & kinds[1] and not _are_one_unit(said, sourced):
        return "the unit differs"
    return ""


def _are_one_unit(said: ClaimWords, sourced: ClaimWords) -> bool:
    return len(said) == len(sourced) == 1 and not set(said[0].units).isdisjoint(sourced[0].units)


def _fault(gap: _Gap, sentence: SourceSentence, *, is_a_step: bool, is_inside: bool) -> str:
    """Why a gap leaves the claim unsupported. A step of a procedure is still that step with a detail more or less."""
    said = without_links(gap.said)
    sourced = [word for word in without_links(gap.sourced) if not _is_manner(word, sentence)]
    if _are_one_unit(said, sourced):
        return ""
    if said and (sourced or (gap.sourced and not is_a_step)):
        return "it has other words than the source"
    borrowed = sentence.whole if is_a_step else sentence.near
    if not all(word.role is Role.CONTENT and word.key in borrowed for word in said):
        return "it adds to the source"
    links = [{word.key for word in words if word.role is Role.LINK} for words in gap]
    is_a_detail = all(word.role is Role.CONTENT for word in sourced) and not links[1] & {"for", "with"}
    if sourced and not (is_a_step and is_a_detail):
        return "it leaves out part of what the source says"
    if is_inside and not (said or sourced):
        changed = links[0] ^ links[1]
        if "by" in changed or (all(links) and changed & _TELLING_LINKS):
            return RELINKED
    return ""


def _is_manner(word: ClaimWord, sentence: SourceSentence) -> bool:
    return sentence.text[word.start : word.end].lower() in table("manner_adverbs")


def _is_an_instruction(source: ClaimWords, at: int, sentence: SourceSentence) -> bool:
    """Whether the clause opens with a bare verb."""
    clause = [word for word in source if word.clause == source[at].clause and word.key not in ("and", "or")]
    texts = (sentence.text[word.start : word.end].lower() for word in clause)
    opening = next((text for text in texts if not is_adverb(text)), "")
    return opening in table("verbs") and all(word.role is not Role.MODAL and word.key != "is" for word in clause)


def _dropped_restriction(
    source: ClaimWords, kept: set[ClaimWord], used: set[int], last: int, sentence: SourceSentence
) -> ClaimWords:
    """The first clause that the claim leaves out although it limits the rest."""
    clauses: dict[int, list[ClaimWord]] = {}
    for word in source:
        clauses.setdefault(word.clause, []).append(word)
    for number, words in clauses.items():
        roles = {word.role for word in words if word not in kept}
        is_earlier = source.index(words[0]) < last
        if Role.CONDITION in roles and not (number in used and any(one.role is Role.CONDITION for one in kept)):
            return [word for word in words if word not in kept]
        if number not in used and (
            words[0].key in _RESTRICTS
            or words[0].role in (Role.LIMIT, Role.NEGATION)
            or (is_earlier and roles & {Role.NEGATION, Role.MODAL})
            or (words[0] == sentence.words[0] and _is_fronted(words, sentence.text))
        ):
            return words
    return ()


def _is_fronted(opening: ClaimWords, text: str) -> bool:
    """Whether a comma alone parts the opening words from the rest, as in "Being a member, you pay nothing"."""
    end = max(word.end for word in opening)
    is_a_list = re.search(r"\b(?:and|or)\b", text[end:]) and text.count(",", end) > 1
    return bool(_BARE_COMMA.match(text, end)) and not is_a_list


def _dropped_alternative(source: ClaimWords, used: set[int]) -> ClaimWords:
    """One side of an "or" is not said by the whole, unless that permits or forbids both."""
    if any(word.key in ("may", "not", "if") for word in source):
        return ()
    sides = ({before.clause, word.clause} for before, word in pairwise(source) if word.key == "or")
    left_out = next((both - used for both in sides if len(both & used) == 1), set())
    return [word for word in source if word.clause in left_out]


def _swapped(claim: ClaimWords, source: ClaimWords) -> Fit | None:
    """The same words, with two phrases in each other's place. Around "is", "and" or "or" that may mean the same."""
    keys = [[word.key for word in words] for words in (claim, source)]
    if sorted(keys[0]) != sorted(keys[1]) or keys[0] == keys[1]:
        return None
    apart = [at for at, key in enumerate(keys[0]) if key != keys[1][at]]
    start, end = apart[0], apart[-1] + 1
    said, sourced = keys[0][start:end], keys[1][start:end]
    for front in range(1, min(len(said) - 1, 8)):
        for back in range(1, min(len(said) - front, 8)):
            between = said[front:-back]
            if sourced == [*said[-back:], *between, *said[:front]] and not {"is", "and", "or"}.issuperset(between):
                marked = [*claim[start : start + front], *claim[end - back : end]]
                others = [*source[start : start + back], *source[end - front : end]]
                spans_clauses = len({word.clause for word in source[start:end]}) > 1
                is_a_list = spans_clauses and all(word.role is not Role.NUMBER for word in marked)
                why = "the roles are swapped"
                return Fit("falls_short" if is_a_list else "differs", len(said), why, marked, others)
    return None
