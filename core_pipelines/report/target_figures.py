"""Each outside target's standing and latest full run, for the report to set side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from core_runtime.errors import CoreError
from core_runtime.evaluation.outcomes import Tally, tallies
from core_runtime.evaluation.outside.causes import Retrieval
from core_runtime.evaluation.outside.gate import CasePassRate, pass_rates
from core_runtime.lifecycle.outside.standing import full_runs, stored_verdict, target_status
from core_runtime.warehouse.tables import TableRow
from core_runtime.workspace.paths import Workspace


@dataclass(slots=True)
class TargetFigures:
    """`cases` are those that were not always correct. `is_current` is false if the target has changed since `run`."""

    name: str
    state: str
    message: str
    run: TableRow | None = None
    is_current: bool = False
    result: str = ""
    reasons: Sequence[str] = ()
    counts: Tally | None = None
    lanes: dict[str, Tally] = field(default_factory=dict)
    cases: Sequence[CasePassRate] = ()
    latency_ms: float | None = None
    tokens: int = 0
    retrieval: Retrieval | None = None


def target_figures(workspace: Workspace, name: str) -> TargetFigures:
    """A mistake in one target's settings is shown in its place."""
    try:
        standing = target_status(workspace, name)
        found = TargetFigures(name, standing.state, standing.message)
        for run in full_runs(workspace, name)[-1:]:
            verdict = stored_verdict(workspace, standing.target, run)
            found.run, found.is_current = run, run["fingerprint"] == standing.target.fingerprint
            found.result, found.reasons, found.latency_ms = verdict.result, verdict.reasons, verdict.median_latency_ms
            found.counts, found.lanes = Tally.of(verdict.answers), tallies(verdict.answers, "lane")
            found.cases = [one for one in pass_rates(verdict.answers) if one.passes < one.repeats]
            found.retrieval = Retrieval.of(verdict.answers)
            used = {(one.prompt, one.voice, one.repeat): one for one in verdict.answers}.values()
            found.tokens = sum((one.prompt_tokens or 0) + (one.completion_tokens or 0) for one in used)
    except CoreError as error:
        return TargetFigures(name, "unusable", str(error))
    return found


def offending_runs(text: str, offending: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is one of the offending sentences."""
    for sentence in offending:
        before, found, after = text.partition(sentence)
        if found:
            yield from ((before, False), (found, True))
            text = after
    yield text, False
