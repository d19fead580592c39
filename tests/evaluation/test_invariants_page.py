"""docs/invariants.md lists what the code registers, and nothing else."""

import re

from core_runtime.evaluation.lanes import LANES, SUITES
from core_runtime.packs.families import FAMILIES
from core_runtime.ratification.gates import gates_of
from tests.ratification.packs import CHECKOUT


def table(heading, name="invariants.md"):
    """The cells of each row under a heading, by the name in its first cell."""
    page = (CHECKOUT / "docs" / name).read_text(encoding="utf-8")
    section = page.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return {
        name: rest.split(" | ") for name, rest in re.findall(r"^\| `(\w+)`[^|]* \| (.*) \|$", section, re.MULTILINE)
    }


def names_in(cell):
    return tuple(re.findall(r"`(\w+)`", cell))


def test_table_of_lanes_matches_the_code():
    assert table("Lanes") == {name: [lane.description] for name, lane in LANES.items()}


def test_table_of_suites_matches_the_code():
    rows = table("Suites", "commands.md").items()
    listed = {name: None if "each lane" in cell or "every lane" in cell else names_in(cell) for name, [cell] in rows}
    assert listed == SUITES


def test_table_of_gates_matches_the_code():
    rows = table("Gates").items()
    listed = {(family, name) for name, [cell, _] in rows for family in (FAMILIES if cell == "all" else names_in(cell))}
    assert listed == {(name, gate.name) for name, family in FAMILIES.items() for gate in gates_of(family)}


def test_table_of_invariants_matches_the_code():
    registered = {one.name: [f"`{name}`", one.description] for name, lane in LANES.items() for one in lane.invariants}
    assert table("Invariants") == registered
