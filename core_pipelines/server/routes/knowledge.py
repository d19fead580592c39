"""Finding what the live packs hold, and checking a text against it."""

from collections import Counter
from functools import partial
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Request

from core_pipelines.server import schemas
from core_pipelines.server.scheduler import CostScheduler, client_of
from core_runtime import limits
from core_runtime.assistant.conversation.offers import offer_of, search_results
from core_runtime.assistant.expression.replies import opening_questions
from core_runtime.errors import InputError, nearest
from core_runtime.serving.service import CheckedText, Service

_EXAMPLES = 6
# Checking a text takes several turns for each of its sentences.
_CHECK_WEIGHT = 6


def routes(service: Service, scheduler: CostScheduler) -> APIRouter:
    router = APIRouter(tags=["knowledge"])

    @router.get("/search")
    async def search(request: Request, q: str, limit: int = 10) -> schemas.SearchResults:
        """Rank the live entries and passages for a query."""

        def find() -> schemas.SearchResults:
            now = service.follower.current()
            found = search_results(now.mounts.mount(), q, limit)
            return schemas.SearchResults(q, now.release.candidate, found)

        return await scheduler.run(find, client_of(request), len(q))

    @router.get("/browse")
    def browse(
        pack: str | None = None,
        document: str | None = None,
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int, Query(ge=1, le=limits.SEARCH_RESULTS)] = 50,
    ) -> schemas.BrowsedRows:
        """List the live entries and passages: all, one pack's, or those in the same document as the row `document`."""
        now = service.follower.current()
        rows, packs = now.mounts.browsable, now.mounts.mount().knowledge.packs
        sizes = Counter(row.pack_id for row in rows)
        if pack is not None and pack not in sizes:
            raise InputError(f"?pack: no live pack '{pack[:80]}' has entries or passages. {nearest(pack[:80], sizes)}")
        listed = [schemas.BrowsedPack(name, packs[name].model.description, size) for name, size in sizes.items()]
        rows = [row for row in rows if row.pack_id == pack] if pack else rows
        if document is not None:
            rows = next((held for held in now.mounts.documents.values() if document in (row.id for row in held)), [])
            if not rows:
                raise InputError(f"?document: no live row has the id '{document[:80]}'. GET /documents lists them.")
        shown = list(map(offer_of, rows[offset : offset + limit]))
        return schemas.BrowsedRows(now.release.candidate, listed, len(rows), offset, shown)

    @router.get("/documents")
    def documents() -> schemas.Documents:
        """List the documents that the live entries and passages stand in."""
        now = service.follower.current()
        listed = [schemas.ListedDocument(rows[0].id, *name, len(rows)) for name, rows in now.mounts.documents.items()]
        return schemas.Documents(now.release.candidate, listed)

    @router.get("/examples")
    def examples() -> schemas.Examples:
        """Questions that the mounted packs answer exactly."""
        now = service.follower.current()
        mount = now.mounts.mount()
        found = dict.fromkeys(opening_questions(mount.knowledge, mount.allows))
        return schemas.Examples(now.release.candidate, list(islice(found, _EXAMPLES)))

    @router.post("/check")
    async def check(body: schemas.CheckRequest, request: Request) -> CheckedText:
        """Judge each claim of a text against the live packs, or against the given sources."""
        size = _CHECK_WEIGHT * sum(map(len, (body.text, *(body.sources or ()))))
        judge = partial(service.check, body.text, body.sources, body.question, body.mount)
        return await scheduler.run(judge, client_of(request), size)

    return router
