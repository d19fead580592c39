"""Counts the false licences that each way of labelling and editing is shown, on rankers with a known wrong rate.

    python -m benchmarks.false_licences [--runs N]

Run it from the checkout, for it shares the simulations of tests/ratification.
"""

import argparse

from tests.ratification import labelling_habits as habits

RANKERS = {
    "5.01% wrong throughout": habits.JUST_OVER,
    "from 13% wrong to none": habits.SLOPED,
    "one common question wrong": habits.Ranker(0.0, 0.0, common=0.0501),
}
HABITS = (
    habits.labels_once,
    habits.looks_every_ten,
    habits.edits_fifty_times,
    habits.spoils_a_good_pack,
    habits.suits_the_labels,
    habits.tries_ten_limits,
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=300)
    parser.add_argument("--labels", type=int, default=1000)
    given = parser.parse_args()
    for habit in HABITS:
        for name, ranker in RANKERS.items():
            licensed, false = habits.shares(habit, ranker, given.labels, given.runs)
            print(f"{habit.__name__:20}{name:28}licensed {licensed:6.1%}, falsely {false:5.1%}", flush=True)
