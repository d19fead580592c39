"""Whether an author held something back, going by its front matter, its meta tags, its cells or its keys. No I/O."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from core_runtime.assistant.english.lexicon import closed
from core_runtime.errors import InputError
from core_runtime.importing.interpret.columns import header, role_of
from core_runtime.importing.parse.grid import is_blank
from core_runtime.importing.parse.markup import header_key, tidy
from core_runtime.importing.parse.tree import Map, Scalar, members_of
from core_runtime.importing.records import HeldBack, Options, Remark

Mark = tuple[str, str | tuple[str, ...]]
"""A key or a header, and its value."""

# Each of these is a key that is set, as `draft: true`, or the value of a status, as `status: draft`.
_WITHHELD = {
    **dict.fromkeys(closed("draft wip workinprogress"), "a draft"),
    **dict.fromkeys(closed("unpublished notpublished donotpublish embargoed unapproved"), "not published"),
    **dict.fromkeys(closed("private internal internalonly internaluseonly staffonly confidential secret"), "private"),
    **dict.fromkeys(closed("hidden hide unlisted noindex headless"), "hidden"),
}
_RELEASED = closed("published publish public visible live approved render")
_STATUS_KEYS = closed("visibility access audience stage classification sensitivity robots")
# In a table these describe the thing that a row names, as a retired product or a pending order.
_OF_THE_THING = closed("live approved access stage")
_RETIRED = re.compile(r"\W*(deprecated|obsolete|retired|superseded|withdrawn|archived|deleted|rejected)\b", re.I)
_UNFINISHED = re.compile(r"(?:in|under|needs|pending|awaiting)?(?:review|approval)|pending|inprogress|todo|inactive")
_YES = closed("1 1.0 t true y yes on x ✓ ✔")
_NO = closed("0 0.0 f false n no off never")
_ABOUT_ITS_OWNER = closed("meta metadata build _build params extra")


def held_back(marks: Iterable[Mark], options: Options, *, of_a_thing: bool = False) -> str:
    """Why a page or row with these marks is left out, or "". A table's row is `of_a_thing`, which may be retired."""
    for name, written in () if options.include_drafts else marks:
        if (key := mark_named(name, options)) and not (of_a_thing and header_key(name) in _OF_THE_THING):
            for text in (written,) if isinstance(written, str) else written:
                value = "" if is_blank(tidy(text)) else tidy(text)
                if reason := value and (_withheld(key, value.lower()) or (not of_a_thing and _retired(key, value))):
                    return HeldBack(reason)
    return ""


def marks_of(node: Map) -> Iterator[Mark]:
    """An object's own keys, and those that it keeps under a key such as `meta`."""
    for key, value in node.pairs:
        if isinstance(value, Map):
            yield from marks_of(value) if key.text.lower() in _ABOUT_ITS_OWNER else ()
        else:
            yield from ((key.text, one.text) for one in members_of(value) if isinstance(one, Scalar))


def how_to_include(remarks: Iterable[Remark]) -> list[str]:
    held = any(isinstance(remark.reason, HeldBack) for remark in remarks)
    return ["What its author held back was left out. To import that too, pass --include-drafts."] * held


def held_whole(path: Path, reason: str) -> InputError:
    return InputError(f"{path}: its author held it back ({reason}). To import it even so, pass --include-drafts.")


@lru_cache(maxsize=4096)
def mark_named(name: str, options: Options) -> str:
    """The mark that a header such as "Is draft?" names, or "" if it names none."""
    role, key = role_of(name, options), re.sub(r"^is", "", "".join(header(name, options).words))
    if role in ("status", "deprecated", "superseded"):
        return role
    if key in _STATUS_KEYS:
        return "status"
    return (
        key if not role and (key in _WITHHELD or key in _RELEASED or key in ("active", "archived", "deleted")) else ""
    )


def _withheld(key: str, value: str) -> str:
    if key == "status":
        parts = (
            re.sub(r"[\W\d_]", "", part)
            for part in re.split(r"[,;|:(/]| [-–—] |(?<=draft)\b|(?<=noindex) | (?=noindex)", value)
        )
        return next(filter(None, map(_WITHHELD.get, parts)), "")
    if key in _RELEASED:
        return "not published" if value in _NO else _WITHHELD.get(value, "")
    return _WITHHELD.get(key, "") if value in _YES or value == key else ""


def _retired(key: str, value: str) -> str:
    said = value.lower()
    if key == "superseded":
        return f"deprecated in favour of {value}"
    if key == "status":
        if _UNFINISHED.fullmatch(re.sub(r"[\W_]", "", said)):
            return "not published"
        retired = any(map(_RETIRED.match, re.split("[,;|]", value)))
    elif key == "deprecated":
        retired = said not in _NO and said not in ("active", "current")
    else:
        retired = said in _NO if key == "active" else key in ("archived", "deleted") and said in _YES
    return "deprecated" if retired else ""
