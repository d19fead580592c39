"""What a run says of a target's golden sheet or log, as text and JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from core_runtime.assistant.english.terms import counted
from core_runtime.lifecycle.evaluation import Calls

_SHOWN = 10


def own_json(calls: Calls) -> dict[str, Any]:
    own = calls.own
    log = {"rows": own.rows, "new_rows": len(own.seen[1]), "bad_rows": own.bad_rows} if own.seen else None
    return {"out_of_date": _out_of_date(calls), "unchecked": own.unchecked, "log": log and log | {"named": own.named}}


def own_lines(calls: Calls) -> Iterator[str]:
    own, old = calls.own, _out_of_date(calls)
    if own.seen:
        judged = sum(bool(case.place) for case in own.cases)
        yield f"The log has {counted(own.rows, 'row')}, {len(own.seen[1]):,} of them new. Judged {judged:,}."
    elif bare := sum(case.wanted == "faithful" for case in own.cases):
        yield f"With no reference, and so judged by the packs alone: {counted(bare, 'golden question')}."
    yield from _listed(f"{counted(own.bad_rows, 'bad row')} could not be judged", own.named)
    yield from _listed(f"{counted(len(old), 'reference')} out of date, so the packs alone decide", old)
    yield from _listed(f"{counted(len(own.unchecked), 'assertion')} that CORE does not check", own.unchecked)


def _out_of_date(calls: Calls) -> list[str]:
    places = {case.key: case.place for case in calls.own.cases}
    found = {places[str(one.case_key)]: one.out_of_date for one in calls.verdict.answers if one.out_of_date}
    return [f"{place}: {' '.join(why.split())}" for place, why in found.items()]


def _listed(heading: str, items: Sequence[str]) -> list[str]:
    more = ["  … `--json` names more."] * (len(items) > _SHOWN)
    return [f"{heading}:", *(f"  {one}" for one in items[:_SHOWN]), *more] if items else []
