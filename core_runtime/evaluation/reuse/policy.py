"""What a run does with the cache."""

from collections.abc import Callable
from dataclasses import dataclass

from core_runtime.workspace.paths import Workspace


@dataclass(frozen=True, slots=True)
class ReusePolicy:
    """`fresh` says why this run reuses nothing, if so. One that `audits` keeps nothing, and checks what is kept.

    `guard` is called between measuring a result and keeping it, and raises if the result cannot be trusted.
    """

    workspace: Workspace
    run_id: str
    fresh: str | None = None
    audits: bool = False
    guard: Callable[[], None] = lambda: None


def disagreement(what: str, run_id: str) -> str:
    return (
        f"{what} disagrees with what was cached from run {run_id[:8]} on the same inputs. That result is dropped. "
        "Compare the two runs' rows, then run `core run --nightly` again."
    )
