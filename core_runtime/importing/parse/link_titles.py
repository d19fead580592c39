"""The titles that Sphinx shows for `:ref:` and `:doc:`, in reStructuredText and in MyST."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from os.path import normpath
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.parse.document import Document
from core_runtime.workspace.text_files import read_export

ROLES = ("ref", "doc", "numref")
_TITLE = re.compile(
    r"^(?P<labels>(?:(?:\.\. _[^:\n]+:|\([^()\n]+\)=)[ \t]*\n++){0,9}+)"
    r"(?:(?:[=#*~^-]{3,}\n *)?(?P<over>(?:[`*:\"(./$-]{1,2})?\w.*)\n[=#*~^\"'+`-]{3,}[ \t]*$|#+ (?P<after>.+))",
    re.MULTILINE,
)


class LinkTitles:
    """Those of some pages, which are read only once a link needs them."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = [
            path for path in paths if path.suffix.lower() in (".rst", ".rest", ".md") and not path.is_symlink()
        ]

    @cached_property
    def _titles(self) -> dict[str, str]:
        titles: dict[str, str] = {}
        for path in self._paths:
            with suppress(InputError):  # It is reported when its own turn comes.
                for found in _TITLE.finditer(re.sub(r"(?s)\A---\n.*?\n---\n", "", read_export(path)[0])):
                    title = re.sub(r":[\w:]+:(?=`)|[`*]", "", found["over"] or found["after"]).strip()
                    labels = re.findall(r"(?m)^(?:\.\. _|\()(.+)(?::|\)=)", found["labels"].lower())
                    for key in (*labels, normpath(path.with_suffix(""))):
                        titles.setdefault(key, title)
        return titles

    def shown(self, role: str, target: str, document: Document, line: int) -> str:
        folders = document.path.parents if target.startswith("/") else [document.path.parent]
        keys = [normpath(one / target.lstrip("/")) for one in folders] if role == "doc" else [target.lower()]
        document.leave_out(line, target.replace("/", " "), "the label that a link points to")
        if title := next((self._titles[key] for key in keys if key in self._titles), ""):
            return title
        document.warn(line, target, "is a link to a page that was not imported, so its words are not known")
        return "[…]"
