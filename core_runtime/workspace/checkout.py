"""What git knows of a workspace's files. It only reads."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from core_runtime.workspace.paths import MARKER

_VERSIONS = 500


@dataclass(frozen=True, slots=True)
class Checkout:
    """`head` is the commit that is checked out. A file is named by its path within `root`, the workspace."""

    root: Path
    head: str

    @classmethod
    def of(cls, root: Path) -> "Checkout | None":
        """None unless the workspace is committed to a repository."""
        if not shutil.which("git") or _git(root, "cat-file", "-e", f"HEAD:./{MARKER}") is None:
            return None
        return cls(root, (_git(root, "rev-parse", "HEAD") or b"").decode().strip())

    @property
    def is_shallow(self) -> bool:
        return _git(self.root, "rev-parse", "--is-shallow-repository") == b"true\n"

    def includes(self, commit: str) -> bool:
        """Whether the head is that commit, or comes after it. Even a shallow clone knows its head's parents."""
        header = (_git(self.root, "cat-file", "commit", self.head) or b"").partition(b"\n\n")[0]
        is_parent = f"\nparent {commit}".encode() in header
        return is_parent or _git(self.root, "merge-base", "--is-ancestor", commit, self.head) is not None

    def is_committed(self, paths: Iterable[Path], apart_from: Iterable[Path]) -> bool:
        """Whether these files and folders are as the head has them. What git ignores is in no commit."""
        wanted = [*(f":(literal){path}" for path in paths), *(f":(literal,exclude){path}" for path in apart_from)]
        return _git(self.root, "status", "--porcelain", "--untracked-files=all", "--ignored", "--", *wanted) == b""

    def file(self, path: str, commit: str = "HEAD") -> bytes | None:
        return _git(self.root, "cat-file", "blob", f"{commit}:./{path}")

    def versions(self, path: str) -> Iterator[bytes | None]:
        """A file after each of this branch's latest commits that changed it, oldest first."""
        options = "--first-parent", "--reverse", f"--max-count={_VERSIONS}"
        commits = _git(self.root, "rev-list", *options, self.head, "--", f":(literal){path}") or b""
        return (self.file(path, commit) for commit in commits.decode().split())


def git_would_add(path: Path) -> bool:
    """Whether a file in a folder that exists is tracked, or is in a work tree that does not ignore it."""
    is_inside = shutil.which("git") and _git(path.parent, "rev-parse", "--is-inside-work-tree") == b"true\n"
    return bool(is_inside) and _git(path.parent, "check-ignore", "--", f"./{path.name}") is None


def _git(root: Path, *arguments: str) -> bytes | None:
    """The output, or None if git's answer is no."""
    environment = os.environ | {"GIT_OPTIONAL_LOCKS": "0"}
    done = subprocess.run(["git", *arguments], cwd=root, env=environment, capture_output=True)
    return None if done.returncode else done.stdout
