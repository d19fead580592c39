"""What runs on a Dask worker. It needs the library, and nothing from the workspace's disk."""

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
from core_runtime.evaluation.lanes import lane_named
from core_runtime.evaluation.shards import shards_of
from core_runtime.release_format.library_digest import running_library
from core_runtime.release_format.release import case_faults, open_release


class Assignment(NamedTuple):
    """Which candidate to play, how, and with which library."""

    candidate: str
    library: str
    scope: Scope
    seed: int


# A bench traces one part at a time, and a turn holds the interpreter lock in any case.
_lock = threading.Lock()
_contexts: dict[Assignment, EvalContext] = {}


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


def run_remotely(files: Mapping[str, bytes], order: Assignment, lane_name: str, part: str) -> ShardResult:
    if fault := library_fault(get_worker().address, running_library(), order.library):
        raise ClusterError(fault)
    with _lock:
        if order not in _contexts:
            while _contexts:
                shutil.rmtree(_contexts.popitem()[1].folder)
            _contexts[order] = _opened(files, order)
        context = _contexts[order]
        lane = lane_named(lane_name, context.cases)
        return run_shard(lane, shards_of(lane, context)[part], context)


def _opened(files: Mapping[str, bytes], order: Assignment) -> EvalContext:
    """The candidate in the worker's own scratch folder, checked against its digest."""
    folder = Path(tempfile.mkdtemp(prefix="candidate-", dir=get_worker().local_directory))
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    release = open_release(folder, expected=order.candidate)
    if faults := list(case_faults(folder)):
        raise IntegrityError("\n".join(faults))
    return EvalContext(release.packs, release.settings, load_cases(folder / "cases"), folder, order.scope, order.seed)
