"""The digest of the library's own code and data."""

from functools import cache
from pathlib import Path

from core_runtime.packs.canonical import digest, stored_digest

LIBRARY = Path(__file__).parents[1]


def library_digest(folder: Path = LIBRARY) -> str:
    """Covers every file as it is now, line ends aside, but no cache or hidden file."""
    files = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return digest(
        {
            name.as_posix(): stored_digest(path.read_bytes())
            for name, path in files.items()
            if not any(part == "__pycache__" or part.startswith(".") for part in name.parts)
        }
    )


@cache
def running_library() -> str:
    """The digest for this process, which goes on running the code that it loaded even if the files change."""
    return library_digest()
