"""Decides, from a pack's calibration pairs, which relations may have their converse served as an estimate."""

import math
from typing import Literal

from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.knowledge.linker import CALIBRATION
from core_runtime.packs.loader import Pack
from core_runtime.packs.seals import Licence

_Z = 2.576
_FLOOR = 0.99


def wilson_lower_bound(hits: int, trials: int) -> float:
    rate, spread = hits / trials, _Z * _Z / trials
    return (rate + spread / 2 - _Z * math.sqrt((rate * (1 - rate) + spread / 4) / trials)) / (1 + spread)


def licences(pack: Pack) -> tuple[Licence, ...]:
    """A licence for each calibrated relation: SERVE if the Wilson lower bound on its hit rate reaches the floor.

    A pair counts once, in whichever order and however often it is listed, and is a miss if any of its labels is.
    """
    labels: dict[str, dict[frozenset[str], bool]] = {}
    for row in pack.rows(CALIBRATION):
        pairs, pair = labels.setdefault(row["relation"], {}), frozenset(map(term_key, (row["subject"], row["object"])))
        if len(pair) == 2:
            pairs[pair] = pairs.get(pair, True) and row["converse_holds"]
    return tuple(_licence(relation, sum(pairs.values()), len(pairs)) for relation, pairs in sorted(labels.items()))


def _licence(relation: str, hits: int, pairs: int) -> Licence:
    bound = wilson_lower_bound(hits, pairs) if pairs else 0.0
    licence: Literal["SERVE", "DENIED"] = "SERVE" if bound >= _FLOOR else "DENIED"
    shown = math.floor(max(bound, 0.0) * 1e6) / 1e6
    return Licence(relation=relation, licence=licence, pairs=pairs, misses=pairs - hits, lower_bound=shown)
