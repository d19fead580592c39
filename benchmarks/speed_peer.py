"""Times Inspect AI with its exact-match scorer. It runs in the peer's own environment.

Given a URL, it asks that endpoint, and otherwise has a no-op solver and no model.
Reads pairs of prompt and target as JSON, and prints Inspect's version and the CPU seconds that the evaluation took.
"""

import json
import sys
import time

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import exact
from inspect_ai.solver import Generate, Solver, TaskState, generate, solver

URL = sys.argv[1] if sys.argv[1:] else None


@solver
def no_op() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return state

    return solve


def cpu_seconds(pairs: list[tuple[str, str]]) -> float:
    samples = [Sample(input=prompt, target=target) for prompt, target in pairs]
    task = inspect_ai.Task(dataset=samples, solver=generate() if URL else no_op(), scorer=exact())
    model = URL and get_model("openai-api/local/glossary", base_url=URL, api_key="none", memoize=False)
    start = time.process_time()
    [log] = inspect_ai.eval(
        task, model=model, max_connections=4 if URL else None, display="none", log_dir="logs", ctl_server=False
    )
    spent = time.process_time() - start
    if log.status != "success" or log.results.completed_samples != len(samples):
        sys.exit(f"Inspect did not score every sample: {log.error or log.status}")
    return spent


if __name__ == "__main__":
    given = json.load(sys.stdin)
    # The first evaluation also pays for imports.
    cpu_seconds(given[:1])
    print(json.dumps({"version": inspect_ai.__version__, "cpu_seconds": cpu_seconds(given)}))
