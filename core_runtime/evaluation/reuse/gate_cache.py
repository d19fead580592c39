"""Ratifies a family, measuring only the gates whose inputs have changed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.evaluation.reuse.cache import code_inputs
from core_runtime.evaluation.reuse.conflict_cache import kept_conflicts
from core_runtime.evaluation.reuse.results import A_PLUGIN, Inputs, KeptResult, KeptResults, ReusePolicy
from core_runtime.packs.conflict import Conflict
from core_runtime.packs.families import Family
from core_runtime.packs.loader import scan_packs
from core_runtime.packs.seals import GateResult
from core_runtime.ratification.gate import Gate, GateContext
from core_runtime.ratification.ratifier import MalformedPack, Measured, Ratification, measure_gate, ratify_family


def ratify_reusing(
    family: Family, gates: Sequence[Gate], policy: ReusePolicy, wanted: Callable[[str], bool]
) -> tuple[list[Ratification], list[MalformedPack], list[str]]:
    """The ratifications of the `wanted` packs, those that cannot be read, and what an audit disputes."""
    cache, why, disputes = KeptResults(policy, "gates", family.name), dict[str, str](), []
    reused: dict[str, dict[str, str]] = defaultdict(dict)

    def measure(gate: Gate, context: GateContext) -> Measured:
        pack_id, inputs = context.pack.id, _inputs(gate, context)
        name = f"{pack_id} {gate.name}"
        kept = A_PLUGIN if gate.plugin_source else cache.find(name, inputs)
        if isinstance(kept, KeptResult) and not policy.fresh:
            reused[pack_id][gate.name] = kept.run_id
            return GateResult(**kept.result), []
        why.setdefault(pack_id, policy.fresh or str(kept))
        result, faults = measure_gate(gate, context)
        if not policy.audits:
            cache.keep(name, inputs, None if faults else result.model_dump())
        elif isinstance(kept, KeptResult) and kept.result != result.model_dump():
            what = f"the gate {gate.name} of {family.name} pack '{pack_id}'"
            disputes.append(cache.dispute(name, inputs, what, kept))
        return result, faults

    def find(knowledge: Knowledge) -> list[Conflict]:
        return kept_conflicts(policy.workspace, list(knowledge.packs.values()), fresh=bool(policy.fresh))

    found, malformed = ratify_family(policy.workspace, family, gates, measure, wanted, find)
    if why:
        policy.guard()
    present = scan_packs(policy.workspace.packs, family)[0]
    cache.save(f"{pack_id} {gate.name}" for pack_id in present for gate in gates)
    marked = [replace(one, reused_gates=reused[one.pack.id], why=why.get(one.pack.id)) for one in found]
    return marked, malformed, disputes


def _inputs(gate: Gate, context: GateContext) -> Inputs:
    others = context.together.packs.values() if gate.joint else context.dependencies
    packs = {f"{pack.family.name}/{pack.id}": pack.digest for pack in (context.pack, *others)}
    return [code_inputs(gate.name, gate.description, gate.check) | packs]
