"""One pack's verdict as Dagster shows it, and recording the packs that changed from within their family's step."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import dagster as dg

from core_pipelines.orchestration.assets.metadata import check_result, counterexample, report_check, table, text
from core_pipelines.orchestration.assets.sources import DATA_VERSION, last_tags, source_key
from core_pipelines.orchestration.internals import green_checks, made_from, provenance_tags
from core_runtime.evaluation.result_rows import gate_rows
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.steps import ratify_readable
from core_runtime.packs.families import Family
from core_runtime.packs.seals import MasteryReport
from core_runtime.warehouse.tables import TableRow

RATIFIED_CHECK = "ratified"


def pack_key(family: str, pack_id: str) -> dg.AssetKey:
    return dg.AssetKey([family, pack_id])


class PackVerdict(NamedTuple):
    """`report` is None for a pack that cannot be read. With no `faults`, the pack is sealed."""

    family: str
    pack_id: str
    report: MasteryReport | None
    gates: list[TableRow]
    faults: Sequence[str]

    @property
    def key(self) -> dg.AssetKey:
        return pack_key(self.family, self.pack_id)

    @property
    def sources(self) -> list[dg.AssetKey]:
        return [
            source_key(self.family, one) for one in (self.pack_id, *(self.report.depends_on if self.report else ()))
        ]

    @property
    def version(self) -> str:
        return self.report.report_sha256 if self.report else ""

    def metadata(self) -> dict[str, Any]:
        shown = {
            "verdict": text("failed" if self.faults else "ratified"),
            "gates": table(self.gates, ("gate", "passed", "detail")),
        }
        if self.report and self.report.conflicts:
            rows = ({"blocks": one.blocks, "conflict": one.describe()} for one in self.report.conflicts)
            shown["conflicts"] = table(rows, ("blocks", "conflict"))
        if self.report:
            shown["mastery_report"] = dg.MetadataValue.json(self.report.model_dump(mode="json"))
        return shown

    def check(self) -> dg.AssetCheckResult:
        metadata = self.metadata() if self.faults else {"verdict": text("ratified")}
        fault = "\n".join(self.faults)
        return check_result(self.key, RATIFIED_CHECK, fault, counterexample(fault) | metadata)


def ratify(run: Run, family: Family, only: Collection[str] | None = None) -> list[PackVerdict]:
    """Put a family through its gates, or `only` some of its packs. Gives all that the run has found of it so far."""
    ratify_readable(run, family, only)
    found = [one for one in run.ratifications if one.pack.family is family]
    root = f"{run.workspace.root}/"
    malformed = [replace(one, fault=one.fault.replace(root, "")) for one in run.malformed if one.family is family]
    return [
        *(PackVerdict(family.name, one.pack_id, None, list(gate_rows((), [one])), [one.fault]) for one in malformed),
        *(
            PackVerdict(family.name, one.pack.id, one.report, list(gate_rows([one])), one.report.failure_reasons)
            for one in found
        ),
    ]


def record_changes(
    context: dg.AssetExecutionContext, found: Sequence[PackVerdict]
) -> Iterator[dg.AssetMaterialization]:
    """Materialize each ratified pack whose report or source is new to Dagster, and fail each failed pack's check."""
    instance, run_id = context.instance, context.run.run_id
    recorded = last_tags(instance, [key for one in found for key in (one.key, *one.sources)])
    checks = {one.key: dg.AssetCheckKey(one.key, RATIFIED_CHECK) for one in found}
    green = green_checks(instance, checks.values())
    for one in found:
        if one.sources[0] not in recorded:
            continue  # It is a stray file and no pack, or it came after the run started. The family's checks show it.
        if not one.faults:
            inputs = {key: recorded[key][DATA_VERSION] for key in one.sources if key in recorded}
            last = recorded.get(one.key, {})
            if checks[one.key] in green and last.get(DATA_VERSION) == one.version and made_from(last, inputs):
                continue
            tags = {DATA_VERSION: one.version, **provenance_tags(run_id, inputs)}
            yield dg.AssetMaterialization(one.key, metadata=one.metadata(), tags=tags)
        report_check(instance, run_id, one.check())
