"""Times Inspect AI with a no-op solver, its exact-match scorer and no model. It runs in the peer's own environment.

Reads pairs of prompt and target as JSON, and prints Inspect's version and the CPU seconds that the evaluation took.
"""

import json
import sys
import time

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.scorer import exact
from inspect_ai.solver import Generate, Solver, TaskState, solver


@solver
def no_op() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return state

    return solve


def cpu_seconds(pairs: list[tuple[str, str]]) -> float:
    samples = [Sample(input=prompt, target=target) for prompt, target in pairs]
    task = inspect_ai.Task(dataset=samples, solver=no_op(), scorer=exact())
    start = time.process_time()
    [log] = inspect_ai.eval(task, model=None, display="none", log_dir="logs", ctl_server=False)
    spent = time.process_time() - start
    if log.status != "success" or log.results.completed_samples != len(samples):
        sys.exit(f"Inspect did not score every sample: {log.error or log.status}")
    return spent


if __name__ == "__main__":
    given = json.load(sys.stdin)
    # The first evaluation also pays for imports.
    cpu_seconds(given[:1])
    print(json.dumps({"version": inspect_ai.__version__, "cpu_seconds": cpu_seconds(given)}))
