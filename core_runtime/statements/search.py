"""Finds the statements that disagree, without comparing each with every other.

A statement has signatures: its whole wording, and each two words that stand close. Only those that share one meet.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from hashlib import blake2b
from itertools import chain, combinations, product
from typing import Any, NamedTuple
from zlib import crc32

from core_runtime.assistant.knowledge.rows import Passage, Sense
from core_runtime.packs.conflict import Conflict
from core_runtime.statements.disagreement import disagreement, overlap
from core_runtime.statements.statement import Saying, statements_of_row, topic_keys
from core_runtime.statements.words import Keys

_COMMON, _NEIGHBOURS, _LEAST_WEIGHT, _MOST_VALUES = 30, 8, 5, 4
_Place = tuple[str, int]
"""A row's digest, and which of its statements."""
_Pair = tuple[_Place, _Place]


class _Finding(NamedTuple):
    """Plain data, to be kept. `words` has the numbers of those that the sides share, and that each has alone."""

    conflict: dict[str, Any]
    words: list[list[int]]


class Search(NamedTuple):
    """`memory` is JSON, and lets a later search skip the rows that are as they were."""

    conflicts: list[Conflict]
    memory: dict[str, Any]
    rows_read: int
    pairs_compared: int


def search(rows: Sequence[Passage | Sense], memory: Mapping[str, Any] | None = None) -> Search:
    """One for each two sentences that disagree. They are the same with any `memory` of an earlier search, or none."""
    present: dict[str, Passage | Sense] = {_digest(row): row for row in rows if isinstance(row, Passage)}
    earlier: Mapping[str, list[str]] = memory["signatures"] if memory else {}

    @cache
    def read(name: str) -> list[Saying]:
        return statements_of_row(present[name])

    def statements(pair: _Pair) -> tuple[Saying, Saying]:
        return read(pair[0][0])[pair[0][1]], read(pair[1][0])[pair[1][1]]

    @cache
    def words_of(name: str) -> str:
        return str(memory["words"][name]) if memory and name in earlier else _words(read(name))

    uses = Counter(chain.from_iterable(map(_unpacked, map(words_of, present))))
    present |= {_digest(row): row for row in _spoken_of([row for row in rows if isinstance(row, Sense)], uses)}
    words = {name: words_of(name) for name in present}
    signed = {name: earlier[name] if name in earlier else list(map(_signatures, read(name))) for name in present}
    changed = (signed.get(name) or earlier.get(name, ()) for name in signed.keys() ^ earlier.keys())
    touched = {one for row in changed for packed in row for one in _unpacked(packed)}
    groups = _groups({**earlier, **signed}, touched)
    found: dict[_Pair, tuple[_Finding, set[int]]] = {
        (tuple(one), tuple(other)): (_Finding(*finding), set(shared) - touched)
        for one, other, finding, shared in (memory["found"] if memory else ())
    }
    compared: set[_Pair] = set()
    for signature, places in groups.items():
        met = set(_pairs(signature, [place for place in places if place[0] in earlier])) if earlier else ()
        for pair in _pairs(signature, [place for place in places if place[0] in signed]):
            if pair not in found and pair not in met and pair not in compared:
                compared.add(pair)
                if how := disagreement(*(sides := statements(pair))):
                    found[pair] = _finding(how.between(*sides), overlap(*sides)), set()
            if pair in found:
                found[pair][1].add(signature)
    kept = [(*pair, finding, sorted(shared)) for pair, (finding, shared) in sorted(found.items()) if shared]
    conflicts: dict[str, Conflict] = {}
    for finding in sorted(_doubting_forms([one[2] for one in kept]), key=lambda one: not one.conflict["blocks"]):
        if finding.conflict["blocks"] or _is_telling(finding, uses, len(words)):
            conflicts.setdefault(finding.conflict["id"], Conflict.model_validate(finding.conflict))
    memory = {"signatures": signed, "words": words, "found": kept}
    return Search(list(conflicts.values()), memory, read.cache_info().currsize, len(compared))


def _finding(conflict: Conflict, words: Sequence[Keys]) -> _Finding:
    """The words that are marked as differing do not count against the two being about one thing."""
    marked = topic_keys(" ".join(side.text[slice(*span)] for side in conflict.sides for span in side.marked))
    return _Finding(conflict.model_dump(mode="json"), [sorted(map(_number, own.difference(marked))) for own in words])


def _doubting_forms(findings: Sequence[_Finding]) -> Iterator[_Finding]:
    """A wording that stands with many values is more likely a form, filled in for many things, than an edited copy."""
    values = defaultdict[tuple[int, ...], set[str]](set)
    for conflict, words in (one for one in findings if one.conflict["blocks"]):
        marked = (side["text"][slice(*span)] for side in conflict["sides"] for span in side["marked"][:1])
        values[tuple(words[0])].update(marked)
    for one in findings:
        is_a_form = len(values[tuple(one.words[0])]) > _MOST_VALUES
        yield one._replace(conflict=one.conflict | {"blocks": False}) if is_a_form else one


def _spoken_of(senses: Sequence[Sense], uses: Mapping[int, int]) -> Iterator[Sense]:
    """The entries that another pack or line of a table has too, or whose words the passages use."""
    holders = defaultdict(set)
    for sense in senses:
        holders[sense.lemma.casefold()].add(sense.id if sense.attributes else sense.pack_id)
    for sense in senses:
        is_used = uses and all(_number(key) in uses for key in topic_keys(sense.lemma))
        if is_used or len(holders[sense.lemma.casefold()]) > 1:
            yield sense


def _is_telling(finding: _Finding, uses: Mapping[int, int], rows: int) -> bool:
    """Whether what the two share outweighs what they do not. A word weighs more, the fewer passages have it."""
    shared, *alone = (
        sum(max(((rows + 300) // uses.get(key, 1)).bit_length() - 2, 1) for key in keys) for keys in finding.words
    )
    doubt = 14 * min(alone) + 2 * max(alone)
    return 20 * (shared - _LEAST_WEIGHT) >= doubt * (5 if finding.conflict["kind"] == "denial" else 1)


def _number(*keys: str) -> int:
    return crc32(ascii(sorted(keys)).encode())


def _words(statements: Sequence[Saying]) -> str:
    return array("I", map(_number, {key for one in statements for key in one.near})).tobytes().hex()


def _digest(row: Passage | Sense) -> str:
    """It opens with the row's title, so that the rows of one title are neighbours in any group."""
    title, said = (row.title, row.headings) if isinstance(row, Passage) else (row.lemma, row.steps)
    content = ascii((row.id, row.source, title, said, row.text)).encode()
    return f"{_number(title.casefold()):08x}{blake2b(content, digest_size=10).hexdigest()}"


def _signatures(statement: Saying) -> str:
    """The odd number is of the whole wording. With a value's kind, even common words tell something."""
    keys = (*statement.keys, *sorted(statement.conditions))
    close: list[tuple[str, ...]] = [(one, other) for at, one in enumerate(keys) for other in keys[at + 1 : at + 3]]
    title = topic_keys(statement.headings[-1])[:3] if statement.headings else ()
    titled = list(product(keys[:8], title)) if statement.values or statement.denials else []
    close += titled
    for kind in {one.kind for one in statement.values}:
        close += [(*words, f" {kind}") for words in (*close[:40], *zip(keys)) if len(words) < 3]
    numbers = {_number(*pair) & ~1 for pair in close}
    numbers |= {_number(*keys) | 1} if keys else set()
    return array("I", sorted(numbers)).tobytes().hex()


def _unpacked(packed: str) -> Sequence[int]:
    return array("I", bytes.fromhex(packed))


def _groups(signed: Mapping[str, list[str]], wanted: set[int]) -> dict[int, list[_Place]]:
    groups: dict[int, list[_Place]] = defaultdict(list)
    for name in sorted(signed):
        for at, packed in enumerate(signed[name]):
            place = name, at
            for signature in wanted.intersection(_unpacked(packed)):
                groups[signature].append(place)
    return groups


def _pairs(signature: int, places: Sequence[_Place]) -> Iterator[_Pair]:
    """Two words that many statements share tell nothing. Of many with one wording, each meets its neighbours."""
    if len(places) <= _COMMON:
        yield from combinations(places, 2)
    elif signature & 1:
        yield from ((one, other) for at, one in enumerate(places) for other in places[at + 1 : at + 1 + _NEIGHBOURS])
