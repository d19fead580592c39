"""What ratification and evaluation find, as rows of the tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict

from core_runtime.evaluation.outcomes import LaneResult, Reuse, by_origin
from core_runtime.packs.seals import MasteryReport
from core_runtime.ratification.ratifier import MalformedPack, Ratification
from core_runtime.release_format.release import Contents
from core_runtime.text.sentences import marked_text
from core_runtime.warehouse import tables
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.warehouse.tables import TableRow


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


def conflict_rows(reports: Iterable[MasteryReport]) -> Iterator[TableRow]:
    """A conflict between two packs is in both reports, and counts under the pack of its first side."""
    for report in reports:
        for one in (one for one in report.conflicts if one.sides[0].pack_id == report.pack_id):
            row: TableRow = {"conflict_id": one.id, "kind": one.kind, "blocks": one.blocks}
            for name, side in zip(("first", "second"), one.sides, strict=True):
                said = marked_text(side.text, side.marked)
                row = {**row, f"{name}_id": side.id, f"{name}_source": side.source, f"{name}_text": said}
            yield row


def candidate_rows(contents: Contents) -> Iterator[TableRow]:
    for family, seals in contents.packs.items():
        for pack_id, seal in seals.items():
            yield {"family": family, "pack_id": pack_id, **seal.model_dump()}


def store_lanes(store: TableStore, stamp: Stamp, lanes: Sequence[LaneResult], scope: str, seed: int) -> None:
    """For any target, once the lanes' cases are stored. Summaries go last, so a lane cut short is no evidence."""
    store.append(tables.INVARIANT_RESULTS, stamp, (row for lane in lanes for row in invariant_rows(lane)))
    store.append(tables.BAND_SUMMARIES, stamp, (row for lane in lanes for row in band_rows(lane)))
    store.append(tables.LANE_SUMMARIES, stamp, (summary_row(lane, scope, seed) for lane in lanes))


def store_run(store: TableStore, stamp: Stamp, blocks: Mapping[str, str], **run: object) -> None:
    """`blocks` has the step of each reason. The row of `runs` goes last, so a run that is cut short is no evidence."""
    store.append(tables.BLOCKS, stamp, ({"step": step, "reason": reason} for reason, step in blocks.items()))
    store.append(tables.RUNS, stamp, [run])


def summary_row(result: LaneResult, scope: str, seed: int) -> TableRow:
    origins = by_origin([result]).items()
    return {
        "lane": result.lane,
        "status": result.status,
        "reasons": list(result.reasons),
        "scope": scope,
        "seed": seed,
        "reused": result.reused,
        "reused_from": sorted({part.reused_from for part in result.parts if part.reused_from}),
        **result.tally.columns,
        **{f"{origin}_{name}": count for origin, tally in origins for name, count in tally.columns.items()},
    }


def band_rows(result: LaneResult) -> Iterator[TableRow]:
    return ({"lane": result.lane, "band": band, **tally.columns} for band, tally in result.bands.items())


def invariant_rows(result: LaneResult) -> Iterator[TableRow]:
    return map(asdict, result.invariants)


def reuse_rows(ratifications: Iterable[Ratification], lanes: Iterable[LaneResult]) -> Iterator[TableRow]:
    for one in ratifications:
        yield {"step": f"ratify {one.report.family}", **asdict(Reuse(one.pack.id, one.reused_from, one.why))}
    yield from ({"step": f"lane {lane.lane}", **asdict(part)} for lane in lanes for part in lane.parts)
