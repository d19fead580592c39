"""Which statements of the packs conflict, and how surely."""

import json
import random

import pytest

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.judging.judges import open_judge
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.review.conflicts import list_conflicts
from core_runtime.statements.search import search
from core_runtime.text.sentences import marked_text
from core_runtime.workspace.paths import Workspace
from tests.builders import entry, knowledge, passage, runtime, starter_packs
from tests.lifecycle.steps import write_pack


def section(written, name):
    """From "Page > Heading: text"."""
    path, text = written.split(": ", 1)
    *headings, title = path.split(" > ")
    return passage(title, text, headings=headings, id=name)


def rows_of(*packs):
    known = Knowledge(packs)
    return [*known.passages, *known.senses]


def found(*rows):
    """Each row is in a pack of its own."""
    rows = [section(row, "row") if isinstance(row, str) else row for row in rows]
    return search(rows_of(*(knowledge(row, pack_id=f"p{at}") for at, row in enumerate(rows)))).conflicts


def cells(lemma, **values):
    return entry(lemma, attributes=[{"name": name.replace("_", " "), "value": one} for name, one in values.items()])


ALLOWANCE = "Equipment > Home office allowance: The home office allowance is $200 a year."
CARRY = "Leave > Annual leave: You can carry over up to 10 days of annual leave."
BREAKS = "Hours > Breaks: Lunch breaks are paid."
# fmt: off
SURE = [
    (ALLOWANCE, "Working from home: The home office allowance is $350 a year.", "$200", "$350"),
    (ALLOWANCE, "Remote work: Staff get a home office stipend of 350 dollars each year.", "$200", "350 dollars"),
    (ALLOWANCE, "Example Corp handbook: The home office allowance is $350 a year.", "$200", "$350"),
    (ALLOWANCE, "FAQ > How much is the home office allowance?: Up to $350.", "$200", "$350"),
    (ALLOWANCE, "Onboarding: The home office allowance is $200 a month.", "a year", "a month"),
    (ALLOWANCE, "Summary: | Item | Amount |\n| Desk | $90 |\n| Home office allowance | $350 |", "$200", "$350"),
    (ALLOWANCE, cells("Home office allowance", Amount="$350"), "$200", "$350"),
    (CARRY, "Planning the year: A maximum of five days of annual leave can be carried over.", "10 days", "five days"),
    (CARRY, "FAQ: | Leave | Days carried over |\n| Annual leave | 5 |", "10 days", "5"),
    ("Insurance > Dental: The deductible is $50.", "FAQ: The dental deductible is $25.", "$50", "$25"),
    ("Annual leave: You get 20 days.", "Onboarding: You get 25 days of annual leave.", "20 days", "25 days"),
    ("Pay: Salaries are paid into your bank on Fridays.", "FAQ: Salaries are paid into your bank on Monday.",
     "Fridays", "Monday"),
    ("Pay: Call the payroll desk on 555-201-3000.", "FAQ: Call the payroll desk on (555) 201-3001.",
     "555-201-3000", "(555) 201-3001"),
    (cells("Basic", Monthly_price="$10"), cells("Basic", Monthly_price="$12"), "$10", "$12"),
    ("Going out of office: Unused gift cards expire after 6 months.",
     "Get reimbursed: Unused gift cards expire after 9 months.", "6 months", "9 months"),
    ("Get reimbursed > Before you submit: Receipts are required for lodging, and any other expenses over $50.",
     "On the road > Which receipts must I keep?: Receipts are required for lodging, and any other expenses over $75.",
     "$50", "$75"),
    ("Paying > Spreading the cost: Installments are available on orders of $150 or more.",
     "Orders > Paying in installments: Installments are available on orders of $120 or more.", "$150", "$120"),
    ("Leave > Military leave: You can receive 15 leave days for active duty training.",
     "FAQ: | Kind | Rule |\n| Military leave | You can receive 10 leave days for active duty training. |", "15", "10"),
    ("Renewals: We email a reminder a week before your plan renews.",
     "FAQ: We email a reminder 21 days before your plan renews.", "a week", "21 days"),
    ("Our sites > Driving: The speed limit in the yard is 15 mph.",
     "Safety > Lifting and vehicles: The speed limit in the yard is 10 mph.", "15 mph", "10 mph"),
    ("Guide for managers > Key dates: The annual pay review is in July.",
     "Pay > Queries: The annual pay review is in April.", "July", "April"),
    ("Forms > Editing: Version history is kept for 30 days.", "FAQ: Version history is kept for 90 days.",
     "30 days", "90 days"),
    (BREAKS, "Onboarding: Lunch breaks aren't paid.", None, "aren't"),
    (BREAKS, "FAQ > Are lunch breaks paid?: No. Ask your manager.", None, "No"),
]
DOUBTFUL = [
    ("Hire > Boiler Room: Evening hire costs £900.", "Hire > Trading Hall: Evening hire costs £2,400."),
    ("Wards > Intensive care: The unit has 14 beds, including four in single rooms.",
     "Wards > Stroke rehabilitation: The unit has 26 beds, including four in single rooms."),
    ("Security > Resetting your password: We will email you a link that stays valid for 2 hours.",
     "Exports > Downloading an archive: We will email you a link that stays valid for 48 hours."),
    ("Billing > Payment methods: All card payments are processed by Payco.",
     "FAQ > Is my card safe?: All card payments are processed by Tillbank."),
    (CARRY, "Portugal: You can carry over up to 5 days of annual leave."),
    (CARRY, "Notes: If you are stationed abroad, you can carry over up to 20 days of annual leave."),
    (CARRY, "Notes: Part-time staff can carry over up to 5 days of annual leave."),
    ("Annual leave: You get 25 days of annual leave.", "FAQ: You can take up to 10 days of annual leave."),
    ("Trips: If you hold a clearance, you must tell security of a trip abroad.",
     "FAQ: If you do not hold a clearance, you need not tell security of a trip abroad."),
    ("Shop: Employees get a 20% store discount.", "FAQ: Customers get a 5% store discount."),
    ("Travel > Flights: The most you may spend on a domestic flight is $350.",
     "Booking > Flights: The most you may spend on a domestic flight is $200."),
]
NONE = [
    ("Installing > Packages: It prints:\n\n$ install\nreading 2274 files from the package database",
     "Removing > Packages: It prints:\n\n$ remove\nreading 2287 files from the package database"),
    ("Keys: It uses secrets that are not bound to a user.", "FAQ: It uses secrets that aren't bound to a user."),
    ("Terms: An address is not personal information, however, it is collected personal information.",
     "FAQ: An address is not personal information; however, it is collected personal information."),
    ("Guide: This page has much information for developers, but it cannot have all information.",) * 2,
    ("Pay > Sundays: Hours worked earn 60% on top of basic pay.",
     "Pay > Saturdays: Hours worked earn 30% on top of basic pay."),
    ("Insurance > Dental: The annual deductible is $50.", "Insurance > Vision: The annual deductible is $25."),
    ("FAQ: The dental deductible is $50.", "Summary: The vision deductible is $25."),
    ("Basic plan: You can store up to 5 GB of photos.", "Premium plan: You can store up to 50 GB of photos."),
    ("Daily limit: You can withdraw $500 in cash.", "Monthly limit: You can withdraw $5,000 in cash."),
    ("Spain > Annual leave: You get 22 days of annual leave.", "Peru > Annual leave: You get 30 days of annual leave."),
    ("Laptop > Warranty: The warranty lasts 3 years.", "Phone > Warranty: The warranty lasts 2 years."),
    ("Booking a flight: Book in the portal 14 days ahead.", "Booking a hotel: Book in the portal 7 days ahead."),
    (CARRY, "Contractors: You can carry over up to 2 days of annual leave."),
    (CARRY, "FAQ: You can carry over up to ten days of annual leave."),
    (CARRY, "FAQ: You can carry over up to 80 hours of annual leave."),
    (CARRY, "FAQ: You cannot carry over more than 10 days of annual leave."),
    (CARRY, "FAQ: You must carry over at least 2 days of annual leave."),
    (CARRY, "FAQ: You do not have to carry over annual leave."),
    (CARRY, "FAQ: For example, you can carry over 3 days of annual leave."),
    (CARRY, "Examples > A long year: You can carry over up to 3 days of annual leave."),
    (CARRY, "Myths: You can carry over up to 30 days of annual leave."),
    ("Pay: The salary cap is $90,000 in 2023.", "FAQ: The salary cap is $95,000 in 2024."),
    ("Leave: After 3 years you accrue 4 hours of leave.", "FAQ: After 15 years you accrue 8 hours of leave."),
    ("Travel: Last updated on 3 May 2024.", "Pay: Last updated on 9 June 2024."),
    ("Travel: For questions, email travel@example.org.", "Pay: For questions, email pay@example.org."),
    ("Ethics: This training course takes 30 minutes.", "Security: This training course takes 45 minutes."),
    ("Codes > Teachers: Verified teachers get 12% off.", "Offers > Nurses: Verified nurses get 18% off any item."),
    ("Returns > Non-members: Non-members can return most items within 30 days.",
     "Returns > Plus members: Plus members can return most items within 60 days."),
    ("Plans: | Plan | Price |\n| Monthly | $9 |", "Renewals: The Annual plan has a price of $79."),
    ("Sick pay: | Service | Full pay |\n| After probation | 12 weeks |",
     "Sick pay > During probation: Employees on probation receive 2 weeks of sick leave on full pay."),
    ("Delivery > Alaska: Standard delivery to Alaska takes 9 days.", "Delivery: Standard delivery takes 3 days."),
    (BREAKS, "FAQ: If you leave the building, lunch breaks are not paid."),
    (cells("Basic", Monthly_price="$10"), cells("Plus", Monthly_price="$12")),
    (cells("Basic", Region="Europe", Price="$10"), cells("Basic", Region="Asia", Price="$12")),
]
# fmt: on


@pytest.mark.parametrize(("one", "other", "first", "second"), SURE)
def test_sure_conflict_blocks_with_its_differing_words_marked(one, other, first, second):
    [conflict] = found(one, other)
    assert conflict.blocks
    marked = [[side.text[slice(*span)] for span in side.marked] for side in conflict.sides]
    assert marked == [[first] * bool(first), [second]]


@pytest.mark.parametrize(("one", "other"), DOUBTFUL)
def test_what_may_be_another_case_is_listed_and_does_not_block(one, other):
    assert [conflict.blocks for conflict in found(one, other)] == [False]


@pytest.mark.parametrize(("one", "other"), NONE)
def test_statements_that_may_both_be_true_are_no_conflict(one, other):
    assert found(one, other) == []


def test_starter_packs_have_no_conflict():
    assert search(rows_of(*starter_packs().of(KNOWLEDGE))).conflicts == []


def test_one_edited_copy_is_found_among_hundreds():
    pages = [section("Note: Report a lost badge to security within 2 days.", f"p{at}") for at in range(300)]
    pages[77]["text"] = pages[77]["text"].replace("2", "5")
    done = search(rows_of(knowledge(*pages)))
    said = {marked_text(side.text, side.marked)[-11:] for one in done.conflicts for side in one.sides}
    assert said == {"[[2 days]].", "[[5 days]]."}
    assert done.pairs_compared < 10 * len(pages)


def test_wording_that_stands_with_many_values_is_listed_as_a_form_may_be():
    launches = [f"Missions: The planned launch date is 10 March {year}." for year in range(2030, 2035)]
    assert [one.blocks for one in found(*launches[:3])] == [True] * 3
    assert [one.blocks for one in found(*launches)] == [False] * 10


def test_search_after_edits_finds_what_a_first_search_would():
    draw, pages, memory, seen = random.Random(0), {}, None, 0
    things = ["parking permit", "travel card", "desk lamp", "gym pass"]
    for _ in range(8):
        for name in draw.sample(range(60), 14):
            text = f"The {draw.choice(things[: 1 + name % 4])} costs ${draw.choice((5,) * 15 + (9,))}."
            pages[name] = section(f"Notes: {text}", f"p{name}")
        for name in draw.sample(sorted(pages), 3):
            del pages[name]
        rows = rows_of(knowledge(*pages.values()))
        done = search(rows, memory)
        assert done.conflicts == search(rows).conflicts
        memory, seen = json.loads(json.dumps(done.memory)), seen + len(done.conflicts)
    assert seen


def test_search_after_one_edit_compares_only_that_row():
    pages = [section(f"Item {at}x: A spare part{at}x weighs {at + 2} kg.", f"p{at}") for at in range(200)]
    memory = search(rows_of(knowledge(*pages))).memory
    done = search(rows_of(knowledge(*pages, section("FAQ: A spare part7x weighs 50 kg.", "new"))), memory)
    assert len(done.conflicts) == 1
    assert done.rows_read < 12 and done.pairs_compared < 12
    again = search(rows_of(knowledge(*pages, section("FAQ: A spare part7x weighs 50 kg.", "new"))), done.memory)
    assert (again.conflicts, again.rows_read) == (done.conflicts, 0)


def test_claim_on_one_side_of_an_open_conflict_is_not_supported():
    pack = knowledge(section(f"{ALLOWANCE} Desks are delivered.", "old"), section(SURE[0][1], "new"))
    for value in ("$200", "$350"):
        disputed, other = (
            runtime(pack).check(f"The home office allowance is {value} a year. Desks are delivered.").claims
        )
        assert (disputed.verdict, other.verdict) == ("unverified", "supported")
        assert sorted(one.text[slice(*one.marked[0])] for one in disputed.evidence) == ["$200", "$350"]


@pytest.mark.model
def test_judge_adds_a_doubtful_conflict_that_no_rule_sees(tmp_path):
    (tmp_path / "core.toml").touch()
    texts = ("The office garage is open to visitors.", "Visitors will find the office garage closed.")
    write_pack(
        workspace := Workspace(tmp_path),
        knowledge(*(passage("Notes", one, id=f"p{at}") for at, one in enumerate(texts))),
    )
    assert list_conflicts(workspace).open == []
    [conflict] = list_conflicts(workspace, open_judge(workspace)).open
    assert (conflict.kind, conflict.blocks) == ("judged", False)
