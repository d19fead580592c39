"""Irrelevant premises to add to an argument. Each uses a new word, and may also reuse one from the argument."""

from core_runtime.evaluation.arguments.connectives import if_then
from core_runtime.evaluation.arguments.draw import Draw, DrawnClaim
from core_runtime.evaluation.arguments.quantifiers import categorical, members


def about_events(draw: Draw) -> DrawnClaim:
    if draw.drawn_events and draw.rng.random() < 0.5:
        return if_then(draw.rng, draw.rng.choice(draw.drawn_events), draw.event(0.25))
    return draw.event(0.25)


def about_individuals(draw: Draw) -> DrawnClaim:
    who = draw.rng.choice(draw.drawn_individuals) if draw.drawn_individuals else draw.individual()
    return draw.signed(draw.adjective(), 0.25).of(who)


def about_classes(draw: Draw) -> DrawnClaim:
    if draw.rng.random() < 0.4:
        return about_individuals(draw)
    kind = draw.rng.choice(draw.drawn_nouns)
    return categorical(draw.rng, draw.rng.choice("AEIO"), members(kind), draw.adjective())
