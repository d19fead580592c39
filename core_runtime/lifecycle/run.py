"""The steps of a run, each leaving its rows in the warehouse."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from core_runtime.errors import BlockedError
from core_runtime.evaluation import result_rows
from core_runtime.evaluation.case_files import load_cases
from core_runtime.evaluation.eval_context import EvalContext, Scope
from core_runtime.evaluation.executors.executor import Executor
from core_runtime.evaluation.executors.packed_rows import unpacked
from core_runtime.evaluation.outcomes import LaneResult
from core_runtime.evaluation.registry import Registry
from core_runtime.evaluation.reuse.conflict_cache import kept_conflicts
from core_runtime.evaluation.reuse.gate_cache import ratify_reusing
from core_runtime.evaluation.reuse.results import ReusePolicy
from core_runtime.evaluation.reuse.shard_cache import due_shards, run_lane
from core_runtime.lifecycle.run_record import RunRecord
from core_runtime.lifecycle.stale_packs import commit_of, import_stale, stale_packs
from core_runtime.packs.families import KNOWLEDGE, Family
from core_runtime.plugins.sources import released_sources
from core_runtime.ratification.ratifier import MalformedPack, Ratification
from core_runtime.release_format.release import Release, live_folder, open_live
from core_runtime.releases.candidate import Candidate, failure_reasons, form_candidate, snapshot
from core_runtime.releases.ledger import LedgerEntry
from core_runtime.releases.promotion import Promotion, promote
from core_runtime.releases.regressions import regression_blockers
from core_runtime.releases.rollback import roll_back
from core_runtime.releases.sharing.cache import pull
from core_runtime.statements.conflicts import still_open
from core_runtime.warehouse import tables
from core_runtime.warehouse.compaction import Compaction, compact
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.settings import Settings

if TYPE_CHECKING:
    from core_runtime.importing.reimport import Reimport


class Run(RunRecord):
    """No step ratifies but `ratify`. `fresh` reuses nothing, and `executor` is closed with the run.

    `guard` is called before a measured result is kept, and may raise.
    """

    def __init__(
        self,
        workspace: Workspace,
        trigger: str,
        run_id: str | None = None,
        scope: Scope = "full",
        on_step: Callable[[str], None] = lambda step: None,
        *,
        fresh: bool = False,
        accept_revert: bool = False,
        executor: Executor | None = None,
        guard: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__(workspace, trigger, run_id, scope, on_step)
        self.imports: list[Reimport] = []
        self.ratifications: list[Ratification] = []
        self.malformed: list[MalformedPack] = []
        self.lanes: list[LaneResult] = []
        self.promotion: Promotion | None = None
        self.compaction: Compaction | None = None
        self._accept_revert, self._executor = accept_revert, executor or Executor()
        nightly = scope == "nightly"
        why = "the nightly run reuses nothing" if nightly else "a fresh run was asked for" if fresh else None
        self._policy = ReusePolicy(workspace, self.run_id, why, audits=nightly, guard=guard)
        self._recorded = 0, 0

    @property
    def compared(self) -> bool:
        """Whether the run got as far as comparing its candidate with the live release."""
        return "regressions" in self._done

    def settings(self) -> Settings:
        return self._once("settings", self.workspace.settings)

    def registry(self) -> Registry:
        """The checks of the working files. Their plug-ins are imported afresh for each run."""
        return self._once("plug-ins", lambda: Registry.of(self.workspace, reload=True))

    def import_sources(self) -> None:
        """Import each source that has changed. One that cannot be imported blocks the run."""
        self.imports = done = self._once("import", lambda: list(import_stale(self.workspace)))
        self.block("import", *(f"knowledge/{one.pack_id} is stale: {one.message}" for one in done if not one.passed))

    def check_sources(self) -> None:
        """Block the run for each pack that is behind its source."""
        self.block("import", *(one.message for one in stale_packs(self.workspace)))

    def ratify(self, family: Family, only: Collection[str] | None = None) -> list[Ratification]:
        """Put a family through its gates, or `only` some of its packs.

        If a source cannot be read, it joins `malformed`, and the family's error is raised once the others are done.
        """
        step, gates = f"ratify {family.name}", self.registry().gates(family)
        done = {one.pack.id for one in self.ratifications if one.pack.family is family}

        def is_due(pack_id: str) -> bool:
            return pack_id not in done and (only is None or pack_id in only)

        def work() -> None:
            found, malformed, disagreements = ratify_reusing(family, gates, self._policy, is_due)
            malformed = [one for one in malformed if one not in self.malformed]
            self.ratifications += found
            self.malformed += malformed
            self.errors += [family.error(one.fault) for one in malformed]
            self.block(step, *(one.fault for one in malformed), *disagreements)
            self.block(step, *(reason for each in found for reason in failure_reasons(each.report)))
            # The rows wait for the candidate's digest while one may still form.
            if self.digest or not self.passed:
                self._record_ratifications()

        self._once(step if only is None else f"{step} {' '.join(only)}", work)
        if faults := [one.fault for one in self.malformed if one.family is family]:
            raise family.error("\n".join(faults))
        return [
            one for one in self.ratifications if one.pack.family is family and (only is None or one.pack.id in only)
        ]

    def candidate(self) -> Release:
        """The working packs as they are ratified now, in a folder that later edits do not reach."""
        return self._formed()[1]

    def eval_context(self) -> EvalContext:
        formed, release = self._formed()
        how = self.scope, self.seed, formed.cases, formed.registry.scorers
        return self._once("mount", lambda: EvalContext.of(release, *how))

    def lane_names(self) -> list[str]:
        """The built-in lanes, then the workspace's own."""
        formed = self._formed()[0]
        return formed.registry.lane_names(formed.cases)

    def expect_lanes(self, names: Collection[str]) -> None:
        """Say which lanes will be asked for, so that an executor with a core to spare can start on the later ones."""
        context, registry, known = self.eval_context(), self._formed()[0].registry, self.lane_names()
        lanes = [registry.lane(name, context.cases) for name in names if name in known]
        self._executor.expect(((lane, due_shards(lane, context, self._policy)) for lane in lanes), context)

    def run_lanes(self, names: Collection[str]) -> None:
        """Like `lane` for each name, but their summaries are stored together, in one file for each table."""
        self.expect_lanes(names)
        earlier = len(self.lanes)
        try:
            for name in names:
                self.lane(name, summarise=False)
        finally:
            result_rows.store_lanes(self._store, self.stamp, self.lanes[earlier:], self.scope, self.seed)

    def lane(self, name: str, *, summarise: bool = True) -> LaneResult:
        step, context = f"lane {name}", self.eval_context()

        def work() -> LaneResult:
            lane = self._formed()[0].registry.lane(name, context.cases)
            with self._store.appending_batches(tables.CASE_RESULTS, self.stamp) as add:

                def store(packed: bytes, reused_from: str | None) -> None:
                    for batch in unpacked(packed):
                        add(batch, {"reused_from": reused_from})

                result = run_lane(lane, context, self._policy, self._executor, store)
            if summarise:
                result_rows.store_lanes(self._store, self.stamp, [result], self.scope, self.seed)
            self.lanes.append(result)
            if not result.passed:
                self.block(step, *(f"{step}: {reason}" for reason in result.reasons or ["it failed."]))
            return result

        return self._once(step, work)

    def check_regressions(self) -> list[str]:
        """Block the run for each written case that the live release gets right and the candidate does not."""
        formed = self._formed()[0]

        def work() -> list[str]:
            pull(self.workspace, needs_live=False)
            return regression_blockers(self.workspace, formed)

        reasons = self._once("regressions", work)
        self.block("regressions", *reasons)
        return reasons

    def promote(self, expected: str | None = None) -> Promotion:
        """Make this run's candidate live, or only the `expected` one. Raises `BlockedError` if it may not be."""
        digest = self.candidate().candidate

        def work() -> Promotion:
            if stale := [one.message for one in stale_packs(self.workspace)]:
                raise BlockedError(f"Candidate {digest[:12]} cannot go live:", stale)
            commit = commit_of(self.workspace)
            return promote(self.workspace, self.run_id, expected or digest, commit, accept_revert=self._accept_revert)

        self.promotion = self._once("promote", work)
        self.promoted = self.promotion.changed
        return self.promotion

    def compact(self) -> Compaction:
        """Merge the warehouse's small files. A damaged one is reported, and is no verdict on the packs."""
        self.compaction = self._once("compact", lambda: compact(self.workspace))
        return self.compaction

    def roll_back(self, number: int | None = None) -> LedgerEntry:
        """Make release `number` live again, or else the one before the live one."""
        entry = self._once("rollback", lambda: roll_back(self.workspace, self.run_id, number))
        self.digest, self.promotion = entry.candidate, Promotion(entry.candidate, entry.number, changed=True)
        self.promoted = True
        return entry

    def adopt_live(self) -> None:
        """Take the live release as this run's candidate, in place of the working packs. Call it first."""

        def work() -> tuple[Candidate, Release]:
            pull(self.workspace)
            self.digest = live_folder(self.workspace).name
            live = open_live(self.workspace)
            cases, registry = load_cases(live.folder / "cases"), Registry(released_sources(live))
            return Candidate(live.candidate, live.contents, {}, cases, live.packs, registry), live

        self._once("candidate", work)

    def _formed(self) -> tuple[Candidate, Release]:
        def work() -> tuple[Candidate, Release]:
            self.registry()
            formed = form_candidate(self.workspace)
            # Packs that were ratified apart, as on two branches, may each hold a seal and still disagree.
            knowledge = formed.packs.of(KNOWLEDGE)
            found = still_open(kept_conflicts(self.workspace, knowledge), knowledge)
            if blocking := [one.describe() for one in found if one.blocks]:
                raise BlockedError("The working packs form no candidate:", blocking)
            release = snapshot(self.workspace, formed)
            self.digest = formed.digest
            self._record_ratifications()
            self._store.append(tables.CANDIDATE_PACKS, self.stamp, result_rows.candidate_rows(formed.contents))
            return formed, release

        return self._once("candidate", work)

    def _ran_every_lane(self) -> bool:
        return bool(self.lanes) and {one.lane for one in self.lanes} >= set(self.lane_names())

    def _finish(self) -> None:
        self._held.callback(self._executor.close)
        self._record_ratifications()
        self._store.append(tables.REUSE, self.stamp, result_rows.reuse_rows(self.ratifications, self.lanes))

    def _fail(self, step: str, error: BaseException) -> None:
        super()._fail(step, error)
        self._record_ratifications()

    def _record_ratifications(self) -> None:
        new = self.ratifications[self._recorded[0] :], self.malformed[self._recorded[1] :]
        self._recorded = len(self.ratifications), len(self.malformed)
        self._store.append(tables.RATIFICATIONS, self.stamp, result_rows.ratification_rows(*new))
        self._store.append(tables.GATE_RESULTS, self.stamp, result_rows.gate_rows(*new))
        self._store.append(tables.CONFLICTS, self.stamp, result_rows.conflict_rows(one.report for one in new[0]))
