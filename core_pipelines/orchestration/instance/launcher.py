"""Starts each run by forking a process that has imported Dagster and the library already, which saves seconds."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Mapping
from functools import cache
from multiprocessing import forkserver
from multiprocessing.process import BaseProcess
from typing import Any

import dagster as dg
from dagster._cli.api import execute_run_command
from dagster._core.launcher import LaunchRunContext
from dagster._grpc.types import ExecuteRunArgs
from dagster._serdes import ConfigurableClassData

from core_runtime.release_format.library_digest import library_digest

LOCATION = "core"
_FORKED = "core/forked"
_POLL_SECONDS = 0.5


@cache
def warm_up() -> str:
    """Start the process that runs are forked from. Returns the digest of the library that it loads."""
    loaded = library_digest()
    multiprocessing.set_forkserver_preload([f"{__package__}.preload"])
    forkserver.ensure_running()
    return loaded


class WarmRunLauncher(dg.DefaultRunLauncher):
    """A run of another code location, or one after the library was edited, starts in Dagster's usual way."""

    @classmethod
    def from_config_value(cls, inst_data: ConfigurableClassData, config_value: Mapping[str, Any]) -> "WarmRunLauncher":
        return cls(inst_data)

    def launch_run(self, context: LaunchRunContext) -> None:
        run, origin = context.dagster_run, context.dagster_run.remote_job_origin
        if not (origin and run.job_code_origin and origin.location_name == LOCATION and warm_up() == library_digest()):
            super().launch_run(context)
            return
        arguments = dg.serialize_value(ExecuteRunArgs(run.job_code_origin, run.run_id, self._instance.get_ref()))
        self._instance.add_run_tags(run.run_id, {_FORKED: "true"})
        process = multiprocessing.get_context("forkserver").Process(target=_execute, args=(arguments,))
        process.start()
        threading.Thread(target=self._supervise, args=(run.run_id, process), daemon=True).start()

    def terminate(self, run_id: str) -> bool:
        """The web server calls this. It only marks the run, and the process that started the run then interrupts it."""
        run = self._instance.get_run_by_id(run_id)
        if run is None or run.is_finished or _FORKED not in run.tags:
            return bool(super().terminate(run_id))  # type: ignore[no-untyped-call]
        self._instance.report_run_canceling(run)
        return True

    def _supervise(self, run_id: str, process: BaseProcess) -> None:
        interrupted = False
        while process.is_alive():
            run = self._instance.get_run_by_id(run_id)
            if not interrupted and process.pid and run and run.status is dg.DagsterRunStatus.CANCELING:
                interrupted = True
                os.kill(process.pid, signal.SIGINT)
            process.join(_POLL_SECONDS)
        if (run := self._instance.get_run_by_id(run_id)) and not run.is_finished:
            if run.status is dg.DagsterRunStatus.CANCELING:
                self._instance.report_run_canceled(run)
            else:
                self._instance.report_run_failed(run, f"The run's process ended with exit code {process.exitcode}.")


def _execute(arguments: str) -> None:
    execute_run_command.main([arguments], standalone_mode=False)
