"""One probe's responses under every combination of some axes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product
from typing import Any

from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.eval_context import NULL_AXES, EvalContext
from core_runtime.packs.families import Family


def configs(context: EvalContext, axes: Sequence[Family], first: str | None = None) -> list[RuntimeConfig]:
    """Every combination of the axes' packs, with the other axes at their null packs. `first` fixes the first axis."""
    keys = [str(family.config_key) for family in axes]
    packs = [[first] if first and not at else context.packs.ids(family) for at, family in enumerate(axes)]
    choices: list[dict[str, Any]] = [dict(zip(keys, ids, strict=True)) for ids in product(*packs)]
    return [replace(NULL_AXES, **choice) for choice in choices]


@lru_cache(maxsize=4096)
def _with_null(config: RuntimeConfig, key: str) -> RuntimeConfig:
    return replace(config, **{key: getattr(NULL_AXES, key)})


@dataclass(frozen=True, slots=True)
class Cells:
    """One probe, answered under each mount of a slice of a grid. `twins` are cells outside it, to compare with."""

    context: EvalContext
    probe: Case
    responses: dict[RuntimeConfig, ChatResponse]
    twins: dict[RuntimeConfig, ChatResponse] = field(default_factory=dict)
    _pairs: dict[str, list[tuple[str, ChatResponse, ChatResponse]]] = field(default_factory=dict)

    def along(self, family: Family) -> list[tuple[str, ChatResponse, ChatResponse]]:
        """Each cell that has a non-null pack on an axis, with its twin that has the null one."""
        key = str(family.config_key)
        if key not in self._pairs:
            self._pairs[key] = [
                (pack_id, response, other)
                for config, response in self.responses.items()
                if (pack_id := getattr(config, key)) != family.null_pack
                and (other := self.responses.get(null := _with_null(config, key)) or self.twins.get(null))
            ]
        return self._pairs[key]

    def differ(self, pack_id: str, what: str, own: object, null: object) -> str:
        return f"{self.probe.prompt!r}: {what} is {str(own)!r} under {pack_id} and {str(null)!r} under the null pack"


def has_non_null(*families: Family) -> Callable[[EvalContext], bool]:
    return lambda context: any(pack_id != one.null_pack for one in families for pack_id in context.packs.ids(one))
