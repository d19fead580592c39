"""Tells the store how a nightly run ended, and the webhook of `core.toml` when the live release or a target fails."""

import html
import logging
import re
from collections.abc import Sequence
from http.client import HTTPException
from typing import Any
from urllib.request import HTTPRedirectHandler, Request, build_opener

from core_runtime.errors import CoreError
from core_runtime.packs.canonical import encode
from core_runtime.release_format.release import read_head
from core_runtime.releases.nightly import share_nightly
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.warehouse.tables import BLOCKS
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.redaction import hider, url_values

_log = logging.getLogger(__name__)
TIMEOUT_SECONDS = 5
_QUOTED_CHARACTERS = 500
# Just inside a mention, a URL or a host name, where some services act on bare text even within a code span.
_LINK_POINTS = re.compile(r"(?<=@)|(?<=:)(?=//)|(?<=\w\.)(?=[^\W\d])")
_ZERO_WIDTH_SPACE = "\u200b"


class _NoRedirects(HTTPRedirectHandler):
    """Following one would drop the body and still look like a delivery."""

    def redirect_request(self, *arguments: Any, **keywords: Any) -> None:
        return None


def _quoted(text: str) -> str:
    """Text as one code span, escaped as Slack requires, in which a chat service finds no mention, link or markup."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text).replace("`", "'").split())
    line = line if len(line) <= _QUOTED_CHARACTERS else f"{line[:_QUOTED_CHARACTERS]}…"
    return f"`{html.escape(_LINK_POINTS.sub(_ZERO_WIDTH_SPACE, line), quote=False)}`"


def report_nightly(workspace: Workspace, stamp: Stamp, reasons: Sequence[str]) -> None:
    """Call once a nightly run's rows are stored. What cannot be sent becomes one more row of `blocks`."""
    if stamp.candidate is None:
        return
    try:
        if reasons and (head := read_head(workspace)) and head.candidate == stamp.candidate:
            what = f"The nightly run failed on live release {head.number}"
            _alert(workspace, stamp, what, reasons, event="nightly_failed", release=head.number)
    except CoreError as error:
        _note_untold(workspace, stamp, str(error))
    try:
        share_nightly(workspace, stamp.candidate)
    except CoreError as error:
        _log.warning(reason := f"the store was not told of the nightly run: {error}")
        TableStore(workspace).append(BLOCKS, stamp, [{"step": "store", "reason": reason}])


def report_target(workspace: Workspace, stamp: Stamp, result: str, reasons: Sequence[str]) -> None:
    """Call once the rows are stored of a target's full run that did not pass."""
    what = f"Target {_quoted(stamp.target)} {'failed' if result == 'failed' else 'is undecided'} on the packs"
    _alert(workspace, stamp, what, reasons, event=f"target_{result}", target=stamp.target)


def _alert(workspace: Workspace, stamp: Stamp, what: str, reasons: Sequence[str], **about: object) -> None:
    url = None
    try:
        if url := workspace.webhook():
            text = f"{what} of {_quoted(workspace.root.name)}: {_quoted(reasons[0])}"
            message = {"text": text, "candidate": stamp.candidate, "run_id": stamp.run_id, "reasons": list(reasons)}
            request = Request(url, encode(about | message), {"Content-Type": "application/json"})
            build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS).close()
    except (CoreError, OSError, HTTPException, UnicodeError) as error:
        _note_untold(workspace, stamp, hider(value for _, value in url_values(url or ""))(str(error)))


def _note_untold(workspace: Workspace, stamp: Stamp, cause: str) -> None:
    TableStore(workspace).append(BLOCKS, stamp, [{"step": "webhook", "reason": f"the webhook was not told: {cause}"}])
