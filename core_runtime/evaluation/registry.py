"""Every gate, lane, invariant and scorer that a candidate must pass: the built-in ones, then a team's own."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from core_runtime.errors import InputError, nearest
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.invariant import HELD, Invariant, Observation
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.scorers import BUILT_IN_SCORERS, Scorer
from core_runtime.evaluation.shards import Lane
from core_runtime.packs.canonical import digest
from core_runtime.packs.families import FAMILIES, Family
from core_runtime.plugins.loader import PluginCheck, load_checks
from core_runtime.plugins.pack_view import PackView
from core_runtime.plugins.sources import PluginSources, working_sources
from core_runtime.ratification.gate import Checks, Gate, GateContext, each_of
from core_runtime.ratification.gates import gates_of
from core_runtime.targets.target import Answer
from core_runtime.workspace.paths import Workspace

CASES_CHECK = "cases_pass"
"""The name under which a lane's cases are reported, beside its invariants."""


class Registry:
    """Whatever runs or reports checks asks this for them, and so treats a plug-in's like any other."""

    def __init__(self, plugins: PluginSources | None = None, *, reload: bool = False) -> None:
        self.plugins = plugins or PluginSources()
        self.scorers: dict[str, Scorer] = {}
        self._gates: dict[str, list[Gate]] = {}
        self._invariants: dict[str, list[Invariant]] = {}
        self._places: dict[tuple[type, str, str], str | None] = {}
        for family in FAMILIES.values():
            self._add(family.name, gates_of(family))
        for lane in LANES.values():
            self._add(lane.name, lane.invariants)
        self._add("", BUILT_IN_SCORERS.values())
        for check in load_checks(self.plugins, again=reload):
            self._add(check.declared.scope, [self._adapted(check)], check.declared.place)

    @classmethod
    def of(cls, workspace: Workspace, *, reload: bool = False) -> "Registry":
        """The checks of the working files. This imports the workspace's plug-ins."""
        return cls(working_sources(workspace, workspace.settings().plugins), reload=reload)

    def gates(self, family: Family) -> Sequence[Gate]:
        return self._gates[family.name]

    def lane_names(self, written: Iterable[str]) -> list[str]:
        """The built-in lanes, then those of the folders with `written` cases."""
        return [*LANES, *sorted(set(written) - LANES.keys())]

    def lane(self, name: str, written: Collection[str]) -> Lane:
        if name not in LANES and name not in written:
            raise InputError(f"There is no lane '{name}'. {nearest(name, self.lane_names(written))}")
        lane = LANES.get(name) or Lane(name, f"The written cases in packs/cases/{name}.")
        return replace(lane, invariants=tuple(self._invariants.get(name, ())))

    def own_invariants(self, lane: str) -> list[Invariant]:
        """A team's own, which look only at an answer and so apply to any target."""
        return [one for one in self._invariants.get(lane, ()) if one.is_plugin]

    def check_lanes(self, written: Collection[str]) -> None:
        """Raise if an invariant names a lane that is not there, because it would never run."""
        lanes = self.lane_names(written)
        for (kind, lane, name), place in self._places.items():
            if kind is Invariant and lane not in lanes:
                raise InputError(
                    f"{place}: {name} is for the lane '{lane}', which is not there. {nearest(lane, lanes)}"
                )

    def check_scorers(self, cases: Mapping[str, Sequence[Case]]) -> None:
        """Raise if a case names a scorer that no plug-in declares."""
        declared = self.scorers.keys() - BUILT_IN_SCORERS.keys()
        for case in (case for lane in cases.values() for case in lane):
            for name, _ in case.expect.scorers:
                if name not in declared:
                    advice = nearest(name, declared) if declared else "Name its module under [plugins] in core.toml."
                    raise InputError(f"{case.place}: no plug-in declares the scorer '{name}'. {advice}")

    def _add(self, scope: str, checks: Iterable[Gate | Invariant | Scorer], place: str | None = None) -> None:
        for check in checks:
            key = type(check), scope, check.name
            if key in self._places or check.name == CASES_CHECK:
                other = f"the check at {earlier}" if (earlier := self._places.get(key)) else "a built-in check"
                raise InputError(f"{place}: '{check.name}' is also the name of {other}. Rename it, or pass name=...")
            self._places[key] = place
            if isinstance(check, Gate):
                self._gates.setdefault(scope, []).append(check)
            elif isinstance(check, Invariant):
                self._invariants.setdefault(scope, []).append(check)
            else:
                self.scorers[check.name] = check

    def _adapted(self, check: PluginCheck) -> Gate | Invariant | Scorer:
        """A plug-in's function in the form that built-in checks have."""

        def on_pack(context: GateContext) -> Checks:
            return each_of(check.reasons(PackView(context.pack)))

        def on_answer(case: Case, answer: Answer) -> Iterator[Observation]:
            reasons = check.reasons(case, answer)
            yield Observation(f"{case.id} ({case.prompt[:200]!r}): {'; '.join(reasons)}") if reasons else HELD

        name = check.declared.name
        if check.declared.kind == "gate":
            return Gate(name, check.description, on_pack, plugin_source=digest(self.plugins.digests))
        if check.declared.kind == "invariant":
            return Invariant(name, check.description, on_answer=on_answer, is_plugin=True)
        return Scorer(name, check.reasons)
