"""One run of an outside target. The workspace is not locked while it is called, so it holds up no release."""

import uuid
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from filelock import FileLock, Timeout

from core_runtime.assistant.conversation.mount import Mounter, RuntimeConfig
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.errors import BlockedError, InputError, nearest
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.outside.gate import TargetVerdict, gate
from core_runtime.evaluation.outside.lanes import TARGET_LANES, is_for_any_target, target_cases, written_case
from core_runtime.evaluation.outside.scoring import AnswerScorer, inquiries
from core_runtime.evaluation.outside.stale_cases import STALE
from core_runtime.evaluation.outside.target_case import TargetCase
from core_runtime.evaluation.shards import SMOKE_CASES
from core_runtime.lifecycle.run import Run
from core_runtime.lifecycle.steps import take_steps
from core_runtime.release_format.release import open_release
from core_runtime.releases.approvals import append_entry, baseline_of, latest_entry, read_approvals
from core_runtime.releases.base import BASE_FILE, missing_history
from core_runtime.releases.ledger import read_ledger
from core_runtime.releases.sharing.cache import pull, release_folder
from core_runtime.releases.target_results import store_run
from core_runtime.targets.outside.caller_pool import CallerPool, Inquiry
from core_runtime.targets.outside.reply_log import ReplyLog
from core_runtime.targets.outside.settings import OutsideTarget, load_target
from core_runtime.warehouse import tables
from core_runtime.warehouse.store import Stamp
from core_runtime.workspace.lock import locked
from core_runtime.workspace.paths import Workspace

_EARLIER_RELEASES = 10


@dataclass(frozen=True, slots=True)
class TargetReport:
    """`withdrawn` says that the run took an approval away. `stopped` says why calling ended early, if it did."""

    target: OutsideTarget
    run_id: str
    candidate: str
    verdict: TargetVerdict
    calls: int
    resumed: int
    stopped: str
    skipped: int
    withdrawn: bool


class TargetRun:
    """Ratifies the working packs and makes the cases. Nothing is called until `run`.

    Only a run with no `lanes`, no `written` cases of its own and no `smoke` counts for an approval, or against one.
    """

    def __init__(
        self,
        workspace: Workspace,
        name: str,
        *,
        lanes: Collection[str] | None = None,
        written: Sequence[Case] | None = None,
        smoke: bool = False,
        on_step: Callable[[str], None] = lambda step: None,
    ) -> None:
        self._workspace, self._on_step, self._started_at = workspace, on_step, tables.now()
        self.target = load_target(workspace, name)
        pull(workspace)
        with Run(workspace, "target", on_step=on_step) as run:
            run.check_sources()
            take_steps(run, last="candidate")
            if not run.passed:
                raise run.unusable_input or BlockedError("The packs are not ready, so nothing was asked.", run.reasons)
            context, self._candidate = run.eval_context(), run.candidate().candidate
            run.registry().check_scorers({"cases": written or ()})
            self._scorer = AnswerScorer(self.target, context, run.registry())
        self._scope = "smoke" if smoke else "full" if lanes is None and written is None else "partial"
        own = [case for lane, cases in context.cases.items() if lanes is None or lane in lanes for case in cases]
        self._skipped = sum(not is_for_any_target(case) for case in own) if written is None else 0
        self.cases = (
            [written_case("cases", case) for case in written] if written is not None else self._made(context, lanes)
        )
        self.inquiries: list[Inquiry] = inquiries(self.cases, self.target.settings.repeats)

    def run(self, trigger: str, *, run_id: str | None = None, fresh: bool = False) -> TargetReport:
        """`fresh` asks again what an unfinished run was already told."""
        folder = self._workspace.state / "targets"
        folder.mkdir(exist_ok=True)
        try:
            held = FileLock(folder / f"{self.target.name}.lock").acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another run is asking '{self.target.name}'. Wait for it to end.") from None
        with held:
            read_approvals(self._workspace)  # A damaged ledger must stop the run before it is paid for.
            log = ReplyLog(folder / f"{self.target.name}.jsonl")
            pool = CallerPool(self.target, log, lambda done, due: self._on_step(f"asked {done:,} of {due:,}"))
            keys = list(map(pool.log_key, self.inquiries))
            log.forget(keys if fresh else ())
            replies = pool.ask(self.inquiries)
            self._on_step("scoring")
            answers = list(self._scorer.scored(self.cases, replies))
            stamp, settings = (
                Stamp(run_id or str(uuid.uuid4()), self._candidate, self.target.name),
                self.target.settings,
            )
            with locked(self._workspace):
                ledger = read_approvals(self._workspace)
                baseline = baseline_of(ledger, self.target.name)
                verdict = gate(answers, settings, baseline.passes if baseline else None, whole=self._scope == "full")
                standing = latest_entry(ledger, self.target.name, self.target.fingerprint, self._candidate)
                withdraws = bool(
                    self._scope == "full" and not verdict.passed and standing and standing.action == "approve"
                )
                if withdraws:
                    append_entry(self._workspace, "withdraw", stamp, self.target.fingerprint, {})
                about = {
                    "started_at": self._started_at,
                    "trigger": trigger,
                    "scope": self._scope,
                    "seed": settings.seed,
                }
                store_run(
                    self._workspace,
                    stamp,
                    verdict,
                    about | {"fingerprint": self.target.fingerprint, "calls": pool.calls},
                )
            log.forget(() if pool.stopped else keys)
        return TargetReport(
            self.target,
            stamp.run_id,
            self._candidate,
            verdict,
            pool.calls,
            pool.resumed,
            pool.stopped,
            self._skipped,
            withdraws,
        )

    def _made(self, context: EvalContext, lanes: Collection[str] | None) -> list[TargetCase]:
        self._on_step("making cases")
        names = {*TARGET_LANES, *context.cases}
        if lanes is not None and names.isdisjoint(lanes):
            raise InputError(f"That has no lane for an outside target. {nearest(next(iter(lanes), ''), names)}")
        if lanes is None or STALE in lanes:
            self._require_history()
        settings = self.target.settings
        if self._scope == "smoke":
            settings = settings.model_copy(update={"sample": min(settings.sample, SMOKE_CASES)})
        return [one for one in target_cases(context, self._earlier(), settings) if lanes is None or one.lane in lanes]

    def _require_history(self) -> None:
        noted = missing_history(self._workspace, read_ledger(self._workspace))
        if noted and (noted.number, noted.candidate) != (1, self._candidate):
            reason = (
                f"{BASE_FILE} names release {noted.number}, and this clone lacks that history, so the lane {STALE} "
                "cannot catch answers from earlier releases. Share releases through a [store], or copy "
                f"assets/releases/ here. To do without that history, delete {BASE_FILE}."
            )
            raise BlockedError(f"Target '{self.target.name}' was not asked:", [reason])

    def _earlier(self) -> Iterator[Knowledge]:
        """What the latest other releases knew, newest first."""
        digests = dict.fromkeys(entry.candidate for entry in reversed(read_ledger(self._workspace)))
        for digest in [one for one in digests if one != self._candidate][:_EARLIER_RELEASES]:
            release = open_release(release_folder(self._workspace, digest), expected=digest)
            yield Mounter.of(release.packs, release.settings).mount(RuntimeConfig()).knowledge
