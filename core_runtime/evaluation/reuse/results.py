"""Results that a later run may reuse, each kept with a digest of every input that it depends on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from core_runtime.assistant.english.terms import listed
from core_runtime.evaluation.reuse.cache import Cache
from core_runtime.workspace.paths import Workspace

Inputs = Sequence[Mapping[str, str]]
"""Digests by name, in groups. The first group that has changed is given as the reason to run."""
A_PLUGIN = "a plug-in's check is never reused"
"""It may read anything, so no list of inputs could vouch for its result."""
_NAMED_CHANGES = 3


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


class KeptResult(NamedTuple):
    run_id: str
    result: Any
    rows: bytes


class KeptResults(Cache):
    """The latest result of each gate or shard. A failure is kept as None, so that it is always seen afresh."""

    def __init__(self, policy: ReusePolicy, *folder: str) -> None:
        super().__init__(policy.workspace, *folder)
        self._run_id = policy.run_id

    def find(self, name: str, inputs: Inputs) -> KeptResult | str:
        """The result for these inputs, or why there is none."""
        if isinstance(kept := self.get(name), str):
            return kept
        run_id, before, result = kept.value
        for old, new in zip(before, inputs, strict=True):
            if changed := [one for one in {**new, **old} if old.get(one) != new.get(one)]:
                more = [f"{len(changed) - _NAMED_CHANGES} more"] if changed[_NAMED_CHANGES:] else []
                return f"{listed([*changed[:_NAMED_CHANGES], *more])} changed"
        return KeptResult(run_id, result, kept.attached) if result else "it failed last time"

    def keep(self, name: str, inputs: Inputs, result: object, rows: bytes = b"") -> None:
        self.put(name, [self._run_id, inputs, result], rows if result else b"")

    def dispute(self, name: str, inputs: Inputs, what: str, kept: KeptResult) -> str:
        """Drop a result that an audit did not find again, and say so."""
        self.keep(name, inputs, None)
        return (
            f"{what} disagrees with what was cached from run {kept.run_id[:8]} on the same inputs. That result is "
            "dropped. Compare the two runs' rows, then run `core run --nightly` again."
        )
