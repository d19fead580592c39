"""A log of what an assistant has said. Its rows are its cases, and nothing is asked."""

import hashlib
from contextlib import AbstractAsyncContextManager, nullcontext
from glob import glob
from pathlib import Path
from typing import Literal

from core_runtime.errors import InputError
from core_runtime.models.endpoint.retries import CallError
from core_runtime.targets.outside.calls import Call, Caller
from core_runtime.targets.outside.settings import OutsideTarget, TargetSettings
from core_runtime.targets.target import Answer
from core_runtime.workspace.validation import Fraction, Text


class LogSettings(TargetSettings):
    """People also ask what no document answers, so fewer answers need be correct than of another target's."""

    file: Text
    min_correct: Fraction = 0.2
    run: Literal["manual", "nightly", "on_change"] = "nightly"

    def paths(self, root: Path) -> list[Path]:
        """Hidden files, and the locks of open workbooks, are no part of a pattern."""
        if (root / self.file).is_file():
            return [root / self.file]
        found = glob(self.file, root_dir=root, recursive=True)  # noqa: PTH207 - the pattern may be absolute
        return sorted(path for name in found if (path := root / name).is_file() and not path.name.startswith("~$"))

    def answer_digests(self, root: Path) -> list[object]:
        digests: list[object] = []
        for path in self.paths(root):
            with path.open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        return digests

    def connect(self, target: OutsideTarget) -> AbstractAsyncContextManager[Caller]:
        async def caller(call: Call) -> Answer:
            raise CallError("a log cannot be asked")

        if self.questions or self.voices or self.repeats > 1:
            raise InputError(f"[targets.{target.name}]: a log is not asked, so remove questions, voices and repeats.")
        return nullcontext(caller)
