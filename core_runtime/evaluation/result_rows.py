"""What ratification and evaluation find, as rows of the tables."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from core_runtime.evaluation.outcomes import LaneResult, Reuse, Tally
from core_runtime.ratification.ratifier import MalformedPack, Ratification
from core_runtime.release_format.release import Contents
from core_runtime.warehouse.tables import ORIGINS, OUTCOMES, TableRow

_COUNTS = (*OUTCOMES, "total")


def ratification_rows(
    ratifications: Iterable[Ratification], malformed: Iterable[MalformedPack] = ()
) -> Iterator[TableRow]:
    unknown = dict.fromkeys(("version", "pack_source_sha256", "report_sha256", "reused_from"))
    yield from ({"family": one.family.name, "pack_id": one.pack_id, "ratified": False, **unknown} for one in malformed)
    for ratification in ratifications:
        report = ratification.report
        yield {
            "family": report.family,
            "pack_id": report.pack_id,
            "version": str(ratification.pack.model.version),
            "ratified": report.ratified,
            "pack_source_sha256": report.pack_source_sha256,
            "report_sha256": report.report_sha256,
            "reused_from": ratification.reused_from,
        }


def gate_rows(ratifications: Iterable[Ratification], malformed: Iterable[MalformedPack] = ()) -> Iterator[TableRow]:
    """A pack that cannot be read fails `schema` and has no other row. `passed` is null for a gate that was not run."""
    for one in malformed:
        failure = {"gate": "schema", "passed": False, "detail": one.fault, "threshold": None, "reused_from": None}
        yield {"family": one.family.name, "pack_id": one.pack_id, **failure}
    for ratification in ratifications:
        report = ratification.report
        for gate in report.gates:
            named = f"{gate.name}: "
            faults = [reason.removeprefix(named) for reason in report.failure_reasons if reason.startswith(named)]
            yield {
                "family": report.family,
                "pack_id": report.pack_id,
                "gate": gate.name,
                "passed": gate.passed if gate.ran else None,
                "detail": "\n".join((gate.measurement, *faults)),
                "threshold": gate.threshold,
                "reused_from": ratification.reused_gates.get(gate.name),
            }


def candidate_rows(contents: Contents) -> Iterator[TableRow]:
    for family, seals in contents.packs.items():
        for pack_id, seal in seals.items():
            yield {"family": family, "pack_id": pack_id, **seal.model_dump()}


def summary_row(result: LaneResult, scope: str, seed: int) -> TableRow:
    by_origin = {
        f"{origin}_{count}": getattr(result.origins[origin], count) if origin in result.origins else 0
        for origin in ORIGINS
        for count in _COUNTS
    }
    verdict = {"lane": result.lane, "status": result.status, "reasons": list(result.reasons)}
    verdict |= {"reused_from": sorted({part.reused_from for part in result.parts if part.reused_from})}
    return {
        **verdict,
        "reused": result.reused,
        "scope": scope,
        "seed": seed,
        **tally_columns(result.tally),
        **by_origin,
    }


def band_rows(result: LaneResult) -> Iterator[TableRow]:
    return ({"lane": result.lane, "band": band, **tally_columns(tally)} for band, tally in result.bands.items())


def invariant_rows(result: LaneResult) -> Iterator[TableRow]:
    for found in result.invariants:
        yield {
            "invariant": found.invariant,
            "lane": found.lane,
            "status": found.status,
            "checked": found.checked,
            "counterexample": found.counterexample,
            "reused": found.reused,
        }


def reuse_rows(ratifications: Iterable[Ratification], lanes: Iterable[LaneResult]) -> Iterator[TableRow]:
    for one in ratifications:
        yield {"step": f"ratify {one.report.family}", **asdict(Reuse(one.pack.id, one.reused_from, one.why))}
    yield from ({"step": f"lane {lane.lane}", **asdict(part)} for lane in lanes for part in lane.parts)


def tally_columns(tally: Tally) -> TableRow:
    return {name: getattr(tally, name) for name in (*_COUNTS, "wrong_upper_95")}
