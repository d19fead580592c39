"""Decides, from a pack's calibration pairs, which relations may have their converse served as an estimate."""

import math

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
    found = []
    for relation, pairs in sorted(labels.items()):
        hits = sum(pairs.values())
        bound = wilson_lower_bound(hits, len(pairs)) if pairs else 0.0
        found.append(
            Licence(
                relation=relation,
                licence="SERVE" if bound >= _FLOOR else "DENIED",
                pairs=len(pairs),
                misses=len(pairs) - hits,
                lower_bound=math.floor(max(bound, 0.0) * 1e6) / 1e6,
            )
        )
    return tuple(found)
