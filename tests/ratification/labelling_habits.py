"""Ways in which people label and edit, played on rankers whose true wrong rate is known.

Each habit yields, for every licence that it is shown, the true wrong rate above the threshold and the limit.
"""

import random
from typing import NamedTuple

from core_runtime.ratification.thresholds import Trial, choose
from core_runtime.ratification.tried_labels import rounds_of, try_labels

SCALE, LIMIT = 10_000, 0.05


class Ranker(NamedTuple):
    """Confidence is uniform, and the chance of a wrong match is linear in it.

    A `common` share of the traffic is one question, which is matched wrongly and with full confidence.
    """

    at_zero: float
    at_one: float
    common: float = 0.0

    def trial(self, draw):
        if draw.random() < self.common:
            return Trial(SCALE, True)
        share = draw.random()
        return Trial(int(share * SCALE), draw.random() < self.at_zero + (self.at_one - self.at_zero) * share)

    def rate(self, threshold):
        share = min(threshold / SCALE, 1)
        others = (1 - self.common) * (1 - share)
        wrong = others * (self.at_zero + (self.at_one - self.at_zero) * (1 + share) / 2) + self.common
        return wrong / (others + self.common) if others + self.common else 0.0


JUST_OVER, SLOPED, GOOD, BAD = Ranker(0.0501, 0.0501), Ranker(0.13, 0.0), Ranker(0.04, 0.0), Ranker(0.3, 0.3)


class Desk:
    """A pack's labels and its record. With `forgets`, each ratification takes the labels to be untried."""

    def __init__(self, ranker, draw, forgets=False):
        self.ranker, self.draw, self.forgets = ranker, draw, forgets
        self.trials, self.record, self.version = {}, [], 0

    def label(self, count):
        self.trials |= {str(len(self.trials) + at): self.ranker.trial(self.draw) for at in range(count)}

    def edit(self, changed):
        self.trials, self.version = {name: changed(trial) for name, trial in self.trials.items()}, self.version + 1

    def ratify(self, limit=LIMIT):
        self.record, now = try_labels([] if self.forgets else self.record, str(self.version), self.trials, limit)
        return choose(rounds_of(self.record), now, limit)

    def shown(self, limit=LIMIT):
        choice = self.ratify(limit)
        return [(self.ranker.rate(choice.cut.threshold), limit)] * choice.passed


def labels_once(desk, labels):
    desk.label(labels)
    yield from desk.shown()


def looks_every_ten(desk, labels):
    for _ in range(labels // 10):
        yield from labels_once(desk, 10)


def edits_fifty_times(desk, labels):
    """Each edit deals a third of the labels a new fate, and leaves the true rate as it was."""
    yield from labels_once(desk, labels)
    for _ in range(50):
        desk.edit(lambda trial: desk.ranker.trial(desk.draw) if desk.draw.random() < 1 / 3 else trial)
        yield from desk.shown()


def suits_the_labels(desk, labels):
    """After each fifth of the labels, an edit puts all of them right, and helps no other question."""
    for _ in range(5):
        yield from labels_once(desk, labels // 5)
        desk.edit(lambda trial: trial._replace(wrong=False))
        yield from desk.shown()


def spoils_a_good_pack(desk, labels):
    """The labels are first tried on a good ranker. Fifty edits then each make it the desk's own."""
    spoilt, desk.ranker = desk.ranker, GOOD
    desk.label(labels)
    desk.ratify()
    desk.ranker = spoilt
    for _ in range(50):
        desk.edit(lambda _: spoilt.trial(desk.draw))
        yield from desk.shown()


def tries_ten_limits(desk, labels):
    desk.label(labels)
    for percent in range(1, 11):
        yield from desk.shown(percent / 100)


def shares(habit, ranker, labels, runs, forgets=False):
    """The shares of runs that were ever shown a licence, and ever a false one."""
    shown = [list(habit(Desk(ranker, random.Random(seed), forgets), labels)) for seed in range(runs)]
    return sum(map(bool, shown)) / runs, sum(any(rate > limit for rate, limit in own) for own in shown) / runs
