"""The live release."""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from core_pipelines import tags
from core_pipelines.assets.metadata import Result, StepAssets, explained, table, text
from core_runtime.evaluation.registry import Registry
from core_runtime.evaluation.result_rows import candidate_rows
from core_runtime.lifecycle import Run
from core_runtime.releases.ledger import LedgerEntry, read_ledger

LIVE_RELEASE = dg.AssetKey("live_release")
_LINEAGE = ("family", "pack_id", "pack_source_sha256", "report_sha256", "candidate", "release")
_LEDGER = ("number", "action", "restores", "at", "candidate", "signer")
_SHOWN_ENTRIES = 50


def ledger_metadata(ledger: Sequence[LedgerEntry]) -> dict[str, Any]:
    """What is live, who signed it, and the latest entries."""
    live = ledger[-1]
    return {
        "candidate": text(live.candidate),
        "release": live.number,
        "action": text(live.action),
        "signer": text(live.signer),
        "rollbacks": sum(entry.action == "rollback" for entry in ledger),
        "ledger": table((entry.model_dump(mode="json") for entry in reversed(ledger[-_SHOWN_ENTRIES:])), _LEDGER),
    }


def release_assets(registry: Registry, upstream: Sequence[str]) -> StepAssets:
    @dg.asset(deps=upstream, group_name="release")
    def live_release(context: dg.AssetExecutionContext, run: dg.ResourceParam[Run]) -> Iterator[Result]:
        """What `core ask` answers from. It checks the stored evidence itself, even when materialized alone."""
        with explained():
            promotion = run.promote(context.run.tags.get(tags.EXPECTED))
            ledger = read_ledger(run.workspace)
        released = {"candidate": promotion.candidate, "release": promotion.number}
        yield dg.MaterializeResult(
            data_version=dg.DataVersion(promotion.candidate),
            metadata={
                **ledger_metadata(ledger),
                "changed": promotion.changed,
                "repaired": promotion.repaired,
                "lineage": table((row | released for row in candidate_rows(run.candidate().contents)), _LINEAGE),
            },
        )

    return StepAssets([live_release], ["live_release"])
