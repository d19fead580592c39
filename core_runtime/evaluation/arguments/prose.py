"""Problems in English: a band's argument with distractors, shuffled and written out."""

from collections.abc import Iterator
from functools import partial
from random import Random

from core_runtime.evaluation.arguments.bands import BANDS, ArgumentBand
from core_runtime.evaluation.arguments.draw import Draw, DrawnClaim
from core_runtime.evaluation.arguments.formulas import GoldJoin, exclusive
from core_runtime.evaluation.arguments.oracle import decide
from core_runtime.evaluation.arguments.phrases import WordedClause
from core_runtime.evaluation.arguments.problems import Problem, interleaved

_MARKERS = ("Therefore", "Therefore,", "So", "Hence", "Thus", "Thus,", "Consequently,", "It follows that")


def prose_problems(seed: int, count: int) -> Iterator[Problem]:
    return interleaved([partial(_problem, band) for band in BANDS], seed, count)


def _problem(band: ArgumentBand, rng: Random) -> Problem | None:
    """Generate one problem, or None if it has a definite verdict that would change were "or" read as exclusive."""
    draw = Draw(rng, band.pools)
    claims, last = band.form(draw)
    claims += [band.distractor(draw) for _ in range(rng.choice((0, 0, 1, 1, 2)))]
    rng.shuffle(claims)
    prompt = " ".join([*(f"{_capitalised(claim.text)}." for claim in claims), _ending(rng, last, band.asks)])
    premises = tuple(claim.formula for claim in claims)
    gold = decide(premises, last.formula)
    if gold != "unknown" and " or " in prompt and decide([*map(exclusive, premises)], exclusive(last.formula)) != gold:
        return None
    return Problem(band.name, prompt, premises, last.formula, gold)


def _ending(rng: Random, conclusion: DrawnClaim, asks: float) -> str:
    if isinstance(conclusion.formula, GoldJoin) or rng.random() >= asks:
        return f"{rng.choice(_MARKERS)} {conclusion.text}."
    if isinstance(conclusion, WordedClause) and conclusion.question and rng.random() < 0.8:
        return f"{_capitalised(conclusion.question)}?"
    return f"Is it true that {conclusion.text}?"


def _capitalised(text: str) -> str:
    """A lone letter keeps its case, which is part of its name."""
    return text if len(text) == 1 else text[0].upper() + text[1:]
