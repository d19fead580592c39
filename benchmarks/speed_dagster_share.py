"""Runs `core` with these arguments, then prints the CPU seconds that it spent outside the library's steps and diff."""

import atexit
import time
from collections.abc import Callable
from typing import Any

from core_pipelines.cli import main
from core_pipelines.orchestration.assets import diff_metadata
from core_runtime.lifecycle import Run

in_library, depth = 0.0, 0


def counted(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        global in_library, depth
        start, depth = time.process_time(), depth + 1
        try:
            return function(*arguments)
        finally:
            depth -= 1
            in_library += 0 if depth else time.process_time() - start

    return call


if __name__ == "__main__":
    for owner, name in ((Run, "_once"), (Run, "expect_lanes"), (diff_metadata, "_changes")):
        setattr(owner, name, counted(getattr(owner, name)))
    atexit.register(lambda: print(time.process_time() - in_library))
    main()
