"""The one ratifier: runs a family's gates on each of its packs, and seals those that pass."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.reasoning.licences import licences
from core_runtime.errors import PackError
from core_runtime.packs.conflict import Conflict
from core_runtime.packs.families import KNOWLEDGE, Family
from core_runtime.packs.loader import Pack, load_pack, scan_packs, visible
from core_runtime.packs.seals import NOT_RUN, GateResult, MasteryReport, sealed_files
from core_runtime.plugins.loader import crash_reason
from core_runtime.ratification.gate import Gate, GateContext
from core_runtime.ratification.knowledge_gates import broader_cycles, shared_wordings
from core_runtime.ratification.match_licence import match_licence
from core_runtime.ratification.row_conflicts import conflicts_of
from core_runtime.statements.conflicts import still_open
from core_runtime.statements.search import search
from core_runtime.workspace import atomic
from core_runtime.workspace.paths import Workspace

_REASONS_PER_GATE = 5
_THRESHOLD = "0 failed, of at least 1 checked"
Measured = tuple[GateResult, list[str]]
"""A gate's result and its faults."""
Measure = Callable[[Gate, GateContext], Measured]
FindConflicts = Callable[[Knowledge], list[Conflict]]


@dataclass(frozen=True, slots=True)
class Ratification:
    """`reused_gates` gives the run that measured each gate that this one did not, and `why` says why the rest ran."""

    pack: Pack
    report: MasteryReport
    reused_gates: Mapping[str, str] = field(default_factory=dict)
    why: str | None = None

    @property
    def reused_from(self) -> str | None:
        """Where every gate was reused, the run that measured the last of them."""
        gates = self.report.gates
        return self.reused_gates[gates[-1].name] if len(self.reused_gates) == len(gates) else None


@dataclass(frozen=True, slots=True)
class MalformedPack:
    """A source that cannot be read. `fault` gives its file, its line and the fix."""

    family: Family
    pack_id: str
    fault: str


def measure_gate(gate: Gate, context: GateContext) -> Measured:
    """Run one gate. One that raises fails under its own name, and the other gates still run."""
    try:
        outcomes = list(gate.check(context))
    except Exception as error:  # noqa: BLE001 - a crash is this gate's result
        outcomes = [crash_reason(error)]
    faults = [fault for fault in outcomes if fault] if outcomes else ["there was nothing to check."]
    measurement = f"{len(faults) if outcomes else 0} failed, of {len(outcomes)} checked"
    return GateResult(name=gate.name, passed=not faults, measurement=measurement, threshold=_THRESHOLD), faults


def _searched(knowledge: Knowledge) -> list[Conflict]:
    return conflicts_of(knowledge, search([*knowledge.passages, *knowledge.senses]).conflicts)


def ratify_family(
    workspace: Workspace,
    family: Family,
    gates: Sequence[Gate],
    measure: Measure = measure_gate,
    wanted: Callable[[str], bool] = lambda _: True,
    find: FindConflicts = _searched,
) -> tuple[list[Ratification], list[MalformedPack]]:
    """Ratify the `wanted` sources of a family, and bring their seals up to date.

    A source that cannot be read keeps its seal and stops no other pack, apart from those that refer to it.
    """
    atomic.recover(workspace.packs / family.name)
    paths, faults = scan_packs(workspace.packs, family)
    packs = []
    for pack_id, path in paths.items():
        try:
            packs.append(load_pack(path, family))
        except PackError as error:
            faults[pack_id] = str(error)
    together = Knowledge(packs) if packs and family is KNOWLEDGE else None
    waiting = _with_dangling_references(together) if together and faults else set()
    note = f"\nThese may refer to it, so their gates were not run: {', '.join(sorted(waiting))}." if waiting else ""
    ratifications = ratify(
        [pack for pack in packs if wanted(pack.id) and pack.id not in waiting],
        gates,
        measure,
        together,
        workspace,
        find,
    )
    _store(workspace.ratified / family.name, ratifications, paths.keys())
    return ratifications, [
        MalformedPack(family, name, fault + note)
        for name, fault in faults.items()
        if wanted(name) or any(map(wanted, waiting))
    ]


def _with_dangling_references(knowledge: Knowledge) -> set[str]:
    """The packs that name a row or pack which is not there, and those that build on them."""
    found = {problem.pack_id for problem in knowledge.problems}
    while more := {name for name, needs in knowledge.dependencies.items() if needs & found} - found:
        found |= more
    return found


def ratify(
    packs: Sequence[Pack],
    gates: Sequence[Gate],
    measure: Measure = measure_gate,
    together: Knowledge | None = None,
    workspace: Workspace | None = None,
    find: FindConflicts = _searched,
) -> list[Ratification]:
    """The reports of packs of one family. `together` is by default the knowledge of these packs.

    Nothing is written but the record, in `workspace`, of the labels that were tried.
    """
    if together is None and packs and packs[0].family is KNOWLEDGE:
        together = Knowledge(packs)
    conflicts = still_open(find(together), together.packs.values()) if together and packs else []
    reports = [(pack, report_on(pack, together, gates, measure, workspace, conflicts)) for pack in packs]
    return [Ratification(report.vouched(pack), report) for pack, report in reports]


def report_on(
    pack: Pack,
    together: Knowledge | None,
    gates: Sequence[Gate],
    measure: Measure = measure_gate,
    workspace: Workspace | None = None,
    conflicts: Sequence[Conflict] = (),
) -> MasteryReport:
    """One pack's report. `together` is all the workspace's knowledge, for a knowledge pack."""
    context = GateContext(pack, together, conflicts)
    results, reasons, stopped_by = [], [], ""
    for gate in gates:
        if stopped_by and not gate.stops:
            measurement = f"{NOT_RUN}, because {stopped_by} failed"
            results.append(GateResult(name=gate.name, passed=False, measurement=measurement, threshold=_THRESHOLD))
            continue
        result, faults = measure(gate, context)
        results.append(result)
        reasons += [f"{gate.name}: {fault}" for fault in faults[:_REASONS_PER_GATE]]
        stopped_by = stopped_by or (gate.name if gate.stops and faults else "")
    linked = together is not None and pack.family is KNOWLEDGE and not stopped_by
    warnings = [*broader_cycles(context), *shared_wordings(context)] if linked else []
    return MasteryReport(
        pack_id=pack.id,
        family=pack.family.name,
        pack_source_sha256=pack.digest,
        depends_on={pack.id: pack.digest for pack in context.dependencies},
        gates=tuple(results),
        plugin_gates=plugin_sources(gates),
        licences=licences(pack),
        match_licence=match_licence(pack, workspace, record=True) if linked else None,
        ratified=not reasons,
        failure_reasons=tuple(_relative(reason, pack) for reason in reasons),
        warnings=tuple(_relative(warning, pack) for warning in warnings),
        conflicts=tuple(context.conflicts),
    ).self_sealed()


def plugin_sources(gates: Sequence[Gate]) -> dict[str, str]:
    """What a report must record of a team's own gates, to vouch for a pack."""
    return {gate.name: gate.plugin_source for gate in gates if gate.plugin_source}


def _relative(reason: str, pack: Pack) -> str:
    """A report is committed, so it names files from the workspace's root."""
    return reason.replace(f"{pack.path.parents[2]}/", "") if pack.path.is_absolute() else reason


def _store(folder: Path, ratifications: Sequence[Ratification], present: Collection[str]) -> None:
    """Write these seals, and remove those of packs that failed or whose source is not `present`."""
    atomic.recover(folder)
    kept, untouched = set(), set(present) - {one.pack.id for one in ratifications}
    for one in ratifications:
        files, home = sealed_files(one.pack, one.report), one.pack.path.name
        if one.pack.path.suffix == ".json":
            for name, content in files.items():
                atomic.write_file(folder / name, content)
        else:
            atomic.write_folder(folder / home, {name.removeprefix(f"{home}/"): files[name] for name in files})
        kept |= {name.partition("/")[0] for name in files}
    for path in visible(folder):
        if path.name not in kept and path.name.partition(".")[0] not in untouched:
            atomic.remove(path)
