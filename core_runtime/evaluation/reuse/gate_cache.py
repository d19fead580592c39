"""Ratifies a family, measuring only the gates whose inputs have changed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from core_runtime.evaluation.reuse.cache import FAILED_BEFORE, NEVER_RAN, Cache, changes, code_inputs
from core_runtime.evaluation.reuse.policy import ReusePolicy, disagreement
from core_runtime.packs.families import Family
from core_runtime.packs.loader import scan_packs
from core_runtime.packs.seals import GateResult
from core_runtime.ratification.gate import Gate, GateContext
from core_runtime.ratification.ratifier import MalformedPack, Measured, Ratification, measure_gate, ratify_family

_Entries = dict[str, dict[str, Any]]


def ratify_reusing(
    family: Family, gates: Sequence[Gate], policy: ReusePolicy, wanted: Callable[[str], bool]
) -> tuple[list[Ratification], list[MalformedPack], list[str]]:
    """The ratifications of the `wanted` packs, those that cannot be read, and what an audit disputes."""
    cached = _GateCache(Cache(policy.workspace, "gates", family.name), policy)
    found, malformed = ratify_family(policy.workspace, family, gates, cached.measure, wanted)
    cached.save(scan_packs(policy.workspace.packs, family)[0])
    marked = [replace(one, reused_gates=cached.reused[one.pack.id], why=cached.why.get(one.pack.id)) for one in found]
    return marked, malformed, cached.disagreements


def _inputs(gate: Gate, context: GateContext) -> dict[str, str]:
    others = context.together.packs.values() if gate.joint else context.dependencies
    packs = {f"{pack.family.name}/{pack.id}": pack.digest for pack in (context.pack, *others)}
    return code_inputs(gate.name, gate.description, gate.key or gate.check) | packs


class _GateCache:
    def __init__(self, cache: Cache, policy: ReusePolicy) -> None:
        self._cache, self._policy = cache, policy
        self._entries: dict[str, _Entries] = {}
        self._absent: dict[str, str] = {}
        self._changed: set[str] = set()
        self.reused: dict[str, dict[str, str]] = {}
        self.why: dict[str, str] = {}
        self.disagreements: list[str] = []

    def measure(self, gate: Gate, context: GateContext) -> Measured:
        pack_id, policy, inputs = context.pack.id, self._policy, _inputs(gate, context)
        entries = self._load(pack_id)
        entry = entries.get(gate.name)
        if entry is None:
            stale: str | None = self._absent.get(pack_id, NEVER_RAN)
        else:
            stale = changes(entry["inputs"], inputs)
            stale = stale or (None if entry["result"]["passed"] else FAILED_BEFORE)
        if entry and not stale and not policy.fresh:
            self.reused[pack_id][gate.name] = entry["run_id"]
            return GateResult(**entry["result"]), []
        self.why.setdefault(pack_id, policy.fresh or str(stale))
        result, faults = measure_gate(gate, context)
        if not policy.audits:
            entries[gate.name] = {"inputs": inputs, "result": result.model_dump(), "run_id": policy.run_id}
            self._changed.add(pack_id)
        elif entry and not stale and entry["result"] != result.model_dump():
            what = f"the gate {gate.name} of {context.pack.family.name} pack '{pack_id}'"
            self.disagreements.append(disagreement(what, entries.pop(gate.name)["run_id"]))
            self._changed.add(pack_id)
        return result, faults

    def save(self, present: Iterable[str]) -> None:
        if self._changed:
            self._policy.guard()
        for pack_id in self._changed:
            self._cache.put(pack_id, self._entries[pack_id])
        self._cache.keep_only(present)

    def _load(self, pack_id: str) -> _Entries:
        if pack_id not in self._entries:
            kept, self.reused[pack_id] = self._cache.get(pack_id), {}
            if isinstance(kept, str):
                self._absent[pack_id] = kept
            self._entries[pack_id] = {} if isinstance(kept, str) else kept.value
        return self._entries[pack_id]
