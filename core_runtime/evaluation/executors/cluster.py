"""Runs the shards of a lane on Dask `distributed`: a cluster of this run's own, or one that is running already."""

import logging
import sys
import time
import uuid
import warnings
from asyncio import CancelledError
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import Any

from core_runtime.errors import ClusterError, CoreError, InputError, raise_if_interrupted
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.executors.executor import Executor, ShardResult
from core_runtime.evaluation.executors.two_cores import TwoCoreExecutor
from core_runtime.evaluation.shards import Lane
from core_runtime.release_format.library_digest import running_library

_log = logging.getLogger(__name__)
_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS = 10
_NO_WORKER_SECONDS = 60
_SHARDS_AHEAD = 4


def executor_for(workers: int | None, scheduler: str | None, *, lasting: bool = False) -> Executor:
    if workers and scheduler:
        raise InputError("Give --workers N to start a cluster here, or --scheduler ADDRESS to join one, not both.")
    if not (workers or scheduler):
        return TwoCoreExecutor(lasting=lasting)
    if find_spec("distributed") is None:
        raise InputError("A cluster needs Dask. Install it: pip install 'core-platform[cluster]'")
    return DaskExecutor(workers, scheduler)


class DaskExecutor(Executor):
    """Connects when the first shard is due. Dask reruns a lost worker's shards, and each result is taken once."""

    def __init__(self, workers: int | None, scheduler: str | None) -> None:
        self._workers, self._scheduler = workers, scheduler
        self._open, self._run = ExitStack(), ""
        self._client: Any = None
        self._delivered: dict[str, Any] = {}

    def run(self, lane: Lane, names: Sequence[str], context: EvalContext) -> Iterator[ShardResult]:
        if not names:
            return
        from core_runtime.evaluation.executors.worker import Assignment, run_remotely

        client, files = self._connected(), self._files(context)
        assignment = Assignment(context.folder.name, running_library(), context.scope, context.seed, self._run)
        ahead: deque[Any] = deque()
        for at, name in enumerate(names):
            key = f"{lane.name}-{uuid.uuid4().hex}"
            with self._calling(f"was lost in lane {lane.name}"):
                ahead.append(client.submit(run_remotely, files, assignment, lane.name, name, key=key, priority=-at))
            # A finished shard waits on its worker until those before it are written, so few are sent ahead.
            if len(ahead) >= _SHARDS_AHEAD * max(1, self._worker_count()):
                yield self._result(ahead.popleft())
        while ahead:
            yield self._result(ahead.popleft())

    def close(self) -> None:
        """A failure to close is only logged while another error or an interrupt is on its way, so as not to hide it."""
        self._delivered, self._client, under_way = {}, None, sys.exception()
        try:
            self._open.close()
        except Exception as error:
            failure = self._failure("could not be closed", error)
            if under_way is None:
                raise failure from error
            _log.warning("%s", failure)

    @contextmanager
    def _calling(self, what: str) -> Iterator[None]:
        """Surround a call to Dask. A client that has lost its scheduler raises many kinds, `AttributeError` too."""
        try:
            yield
        except CoreError:
            raise
        except (Exception, CancelledError) as error:
            raise_if_interrupted(error)
            raise self._failure(what, error) from error

    def _failure(self, what: str, error: BaseException) -> ClusterError:
        cluster = f"The Dask cluster at {self._scheduler}" if self._scheduler else "This run's own Dask cluster"
        fix = "Check its scheduler and run again" if self._scheduler else "Run again"
        return ClusterError(f"{cluster} {what} ({error!r}). {fix}, or run without a cluster.")

    def _connected(self) -> Any:
        if self._client is None:
            self._run = uuid.uuid4().hex
            with self._calling("could not be started"):
                self._client = self._open.enter_context(self._connect())
            self._check_libraries()
        return self._client

    def _connect(self) -> Any:
        import dask
        import distributed

        connect: Any = distributed.Client
        if self._scheduler:
            try:
                return connect(self._scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
            except (OSError, ValueError, TypeError) as error:
                raise ClusterError(
                    f"No Dask scheduler answers at {self._scheduler} ({error}). Check the address: tcp://HOST:PORT."
                ) from error
        # Its profiler would take time from every turn.
        self._open.enter_context(dask.config.set({"distributed.worker.profile.enabled": False}))
        start: Any = distributed.LocalCluster
        cluster = start(
            n_workers=self._workers,
            threads_per_worker=1,
            host=_LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        )
        return connect(self._open.enter_context(cluster), set_as_default=False)

    def _check_libraries(self) -> None:
        """Each task checks again, for a worker that joins later."""
        from core_runtime.evaluation.executors.worker import library_fault

        with self._calling("was lost as its workers were checked"):
            libraries = self._client.run(running_library, on_error="return")
        for address, theirs in libraries.items():
            if isinstance(theirs, ImportError):
                raise ClusterError(f"The worker at {address} cannot import CORE ({theirs}). Install it there.")
            if isinstance(theirs, str) and (fault := library_fault(address, theirs, running_library())):
                raise ClusterError(fault)

    def _files(self, context: EvalContext) -> Any:
        from core_runtime.evaluation.executors.worker import deliver

        if (candidate := context.folder.name) not in self._delivered:
            paths = (path for path in context.folder.rglob("*") if path.is_file())
            files = {path.relative_to(context.folder).as_posix(): path.read_bytes() for path in paths}
            with warnings.catch_warnings(), self._calling("was lost as the candidate was sent"):
                # Dask advises scattering a large argument, but scattered data is lost with its worker.
                warnings.filterwarnings("ignore", "Sending large graph")
                self._delivered[candidate] = self._client.submit(deliver, files, key=f"candidate-{candidate}")
        return self._delivered[candidate]

    def _worker_count(self) -> int:
        with self._calling("was lost in mid-run"):
            return len(self._client.nthreads())

    def _result(self, future: Any) -> ShardResult:
        from distributed import KilledWorker

        last_worker_at = time.monotonic()
        try:
            while True:
                try:
                    result: ShardResult = future.result(timeout=1)
                    return result
                except TimeoutError:
                    if future.done() and future.status == "error":
                        raise
                    last_worker_at = time.monotonic() if self._worker_count() else last_worker_at
                    if time.monotonic() - last_worker_at > _NO_WORKER_SECONDS:
                        raise ClusterError(
                            f"The cluster has had no worker for {_NO_WORKER_SECONDS} s. Start one, and run again."
                        ) from None
        except KilledWorker as error:
            raise ClusterError(f"One shard of the lane killed every worker that tried it ({error}).") from error
        except (Exception, CancelledError) as error:
            # What the shard itself raised is no fault of the cluster's.
            if isinstance(error, CoreError) or (future.status == "error" and not isinstance(error, OSError)):
                raise
            raise self._failure("was lost in mid-run", error) from error
