"""What runs on a Dask worker. It needs the library, and gets the packs, cases and plug-ins from the scheduler."""

import shutil
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from distributed import get_worker

from core_runtime.errors import ClusterError, IntegrityError
from core_runtime.evaluation.case_files import load_cases
from core_runtime.evaluation.eval_context import EvalContext, Scope
from core_runtime.evaluation.executors.executor import ShardResult, run_shard
from core_runtime.evaluation.registry import Registry
from core_runtime.evaluation.shards import shards_of
from core_runtime.plugins.sources import released_sources
from core_runtime.release_format.library_digest import running_library
from core_runtime.release_format.release import file_faults_in, open_release


class Assignment(NamedTuple):
    """Which candidate to evaluate, how, and with which library. Each `run` imports the plug-ins afresh."""

    candidate: str
    library: str
    scope: Scope
    seed: int
    run: str


# Shards share one context, and a turn holds the interpreter lock in any case.
_lock = threading.Lock()
_contexts: dict[Assignment, tuple[Registry, EvalContext]] = {}


def library_fault(address: str, theirs: str, ours: str) -> str | None:
    if theirs == ours:
        return None
    return (
        f"The worker at {address} has the library {theirs[:12]}, and this run has {ours[:12]}, so it may not run. "
        "Install the same CORE on every worker, and restart them."
    )


def deliver(files: Mapping[str, bytes]) -> Mapping[str, bytes]:
    """As a task, the candidate's files can be made again for a new worker when the one that held them dies."""
    return files


def run_remotely(files: Mapping[str, bytes], assignment: Assignment, lane_name: str, shard: str) -> ShardResult:
    if fault := library_fault(get_worker().address, running_library(), assignment.library):
        raise ClusterError(fault)
    with _lock:
        if assignment not in _contexts:
            while _contexts:
                shutil.rmtree(_contexts.popitem()[1][1].folder)
            _contexts[assignment] = _opened(files, assignment)
        registry, context = _contexts[assignment]
        lane = registry.lane(lane_name, context.cases)
        return run_shard(lane, shards_of(lane, context)[shard], context)


def _opened(files: Mapping[str, bytes], assignment: Assignment) -> tuple[Registry, EvalContext]:
    """The candidate in the worker's own scratch folder, checked against its digest."""
    folder = Path(tempfile.mkdtemp(prefix="candidate-", dir=get_worker().local_directory))
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    release = open_release(folder, expected=assignment.candidate)
    if faults := list(file_faults_in(folder / "cases", release.contents.cases)):
        raise IntegrityError("\n".join(faults))
    registry, cases = Registry(released_sources(release)), load_cases(folder / "cases")
    return registry, EvalContext.of(release, assignment.scope, assignment.seed, cases, registry.scorers)
