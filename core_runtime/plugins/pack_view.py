"""A pack as a team's gate sees it."""

from typing import Any

from core_runtime.errors import nearest
from core_runtime.packs.loader import Pack


class PackView:
    """`id` and `family`, each field of the pack as an attribute, and a knowledge pack's rows as dictionaries."""

    def __init__(self, pack: Pack) -> None:
        self.id, self.family = pack.id, pack.family.name
        self._pack, self._model = pack, pack.model.model_copy(deep=True)

    @property
    def entries(self) -> list[dict[str, Any]]:
        return self._pack.rows("entries.jsonl")

    @property
    def facts(self) -> list[dict[str, Any]]:
        return self._pack.rows("facts.jsonl")

    @property
    def passages(self) -> list[dict[str, Any]]:
        return self._pack.rows("passages.jsonl")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in (fields := type(self._model).model_fields):
            advice = nearest(name, [*fields, "id", "family", "entries", "facts", "passages"])
            raise AttributeError(f"a {self.family} pack has no '{name}'. {advice}")
        return getattr(self._model, name)

    def __repr__(self) -> str:
        return f"<{self.family} pack {self.id}>"
