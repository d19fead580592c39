"""Counts the false licences that each way of labelling and editing is shown, on rankers with a known wrong rate.

    python -m benchmarks.false_licences

Run it from the checkout, for it shares the simulations of tests/ratification.
"""

from tests.ratification import labelling_habits as habits

RANKERS = {
    "5.01% wrong throughout": habits.JUST_OVER,
    "from 13% wrong to none": habits.SLOPED,
    "one common question wrong": habits.Ranker(0.0, 0.0, common=0.0501),
}
RUNS = {
    habits.labels_once: 1000,
    habits.looks_every_ten: 200,
    habits.edits_fifty_times: 100,
    habits.spoils_a_good_pack: 100,
    habits.suits_the_labels: 300,
    habits.tries_ten_limits: 300,
}
LABELS = 1000

if __name__ == "__main__":
    for habit, runs in RUNS.items():
        for name, ranker in RANKERS.items():
            licensed, false = habits.shares(habit, ranker, LABELS, runs)
            print(f"{habit.__name__:20}{name:28}licensed {licensed:6.1%}, falsely {false:5.1%} of {runs}", flush=True)
