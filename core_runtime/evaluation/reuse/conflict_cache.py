"""The conflicts of the working packs, comparing only the rows that have changed since the last search."""

from collections.abc import Sequence

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.evaluation.reuse.cache import Cache, code_inputs
from core_runtime.packs.canonical import digest
from core_runtime.packs.conflict import Conflict
from core_runtime.packs.loader import Pack
from core_runtime.ratification.row_conflicts import conflicts_of
from core_runtime.statements.search import search
from core_runtime.workspace.paths import Workspace


def kept_conflicts(
    workspace: Workspace, packs: Sequence[Pack], *, fresh: bool = False, keep: bool = True
) -> list[Conflict]:
    """All among these knowledge packs, the dismissed ones too. It needs no lock."""
    cache, code = Cache(workspace, "conflicts"), digest(code_inputs())
    key = digest([code, sorted(pack.digest for pack in packs)])
    if not (fresh or isinstance(kept := cache.get("found"), str)) and kept.value[0] == key:
        return list(map(Conflict.model_validate, kept.value[1]))
    memory = (
        kept.value[1] if not (fresh or isinstance(kept := cache.get("rows"), str)) and kept.value[0] == code else None
    )
    knowledge = Knowledge(packs)
    done = search([*knowledge.passages, *knowledge.senses], memory)
    found = conflicts_of(knowledge, done.conflicts)
    if keep:
        cache.put("rows", [code, done.memory])
        cache.put("found", [key, [one.model_dump() for one in found]])
        cache.save()
    return found
