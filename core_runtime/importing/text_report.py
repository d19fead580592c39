"""The account of a source's text, as lines of the import report and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from core_runtime.assistant.english.terms import counted, quoted
from core_runtime.importing.audit.account import Excerpt, TextAccount, WordCount
from core_runtime.importing.records import place

_REASONS_SHOWN, _PLACES_SHOWN = 8, 5


def account_lines(account: TextAccount, file: str) -> Iterator[str]:
    left_out = sum(one.tally.words for one in account.left_out)
    yield (
        f"Text: {_told(account.source)} in the source: {account.kept.words:,} kept, {left_out:,} left out, "
        f"{account.unaccounted.words:,} unaccounted for."
    )
    for one in account.left_out[:_REASONS_SHOWN]:
        first = one.places[0]
        yield f"  Left out, {_told(one.tally)}: {one.reason}. First at {_at(file, first)}: {quoted(first.words, 40)}"
    if others := account.left_out[_REASONS_SHOWN:]:
        words = counted(sum(one.tally.words for one in others), "word")
        yield f"  Left out, {words}: {counted(len(others), 'other reason')}, which --json lists."
    if account.unaccounted.words:
        yield f"WARNING: the pack lacks {_told(account.unaccounted)} of the source, for no known reason. Compare:"
        for lost in account.unaccounted_places[:_PLACES_SHOWN]:
            yield f"  {_at(file, lost)}: {quoted(lost.words, 60)} in {quoted(lost.text, 100)}"
        yield from ["  --json lists more."] * (len(account.unaccounted_places) > _PLACES_SHOWN)
    if account.added.words:
        yield f"WARNING: the pack has {_told(account.added)} that the source does not have there. Compare:"
        for added in account.added_places[:_PLACES_SHOWN]:
            yield f"  {added.id}: {quoted(added.words, 60)} in {quoted(added.text, 100)}"
        yield from ["  --json lists more."] * (len(account.added_places) > _PLACES_SHOWN)
    if account.unchecked:
        shown = "; ".join(account.unchecked[:_PLACES_SHOWN])
        yield f"WARNING: the text of {counted(len(account.unchecked), 'file')} could not be checked: {shown}"


def account_json(account: TextAccount) -> dict[str, Any]:
    return {
        "complete": account.is_complete,
        "source": account.source._asdict(),
        "kept": account.kept._asdict(),
        "left_out": [
            {"reason": one.reason, **one.tally._asdict(), "places": list(map(asdict, one.places))}
            for one in account.left_out
        ],
        "unaccounted": {**account.unaccounted._asdict(), "places": list(map(asdict, account.unaccounted_places))},
        "added": {**account.added._asdict(), "places": list(map(asdict, account.added_places))},
        "unchecked": list(account.unchecked),
    }


def _told(tally: WordCount) -> str:
    among = [
        counted(count, name) for count, name in ((tally.numbers, "number"), (tally.negations, "negation")) if count
    ]
    return counted(tally.words, "word") + (f" ({', '.join(among)})" if among else "")


def _at(file: str, excerpt: Excerpt) -> str:
    return place(file, excerpt.line, excerpt.part)
