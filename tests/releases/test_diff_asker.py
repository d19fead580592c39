"""The diff spares turns, and finds just what asking both sides every question finds."""

from unittest.mock import patch

import pytest
from hypothesis import Phase, given, seed, settings
from hypothesis import strategies as st

from core_runtime import ChatRuntime, RuntimeConfig
from core_runtime.evaluation.case import Case, Expectation
from core_runtime.releases.diff.asker import Asker
from core_runtime.releases.diff.compare import compare, edits
from tests.builders import RELATIONS, axis, entry, fact, knowledge
from tests.releases.test_diff import DAM, WEIR, side

pytestmark = pytest.mark.slow

IDS = ("dam", "weir", "barrier", "boat")
NAMES = (*IDS, "dams", "wier", "low dam", "sluice")
CONVERSATIONS = (
    *((f"What is a {name}?",) for name in (*NAMES, "sluce", "weir boat")),
    *((f"Is a {one} a {other}?",) for one, other in (("weir", "barrier"), ("weir", "boat"), ("boat", "dam"))),
    ("Tell me about dams.",),
    ("Compare a weir and a boat.",),
    ("What causes a barrier?",),
    ("Does a weir require a boat?",),
    ("Give me an example of a barrier.",),
    ("Is a low dam sturdy?",),
    ("Teddington is a weir.", "Is Teddington a barrier?"),
    ("Teddington is a weir.", "Teddington is a boat."),
    ("What is a weir?", "No, a weir is a small wall.", "Tell me about weirs."),
    ("Actually, a boat is a barrier.", "Is a boat a barrier?"),
)
CASES = [
    Case(
        f"{at}-{style}", prompt, Expectation(excludes=("wall",)), tuple(setup), RuntimeConfig(rhetorical_style_id=style)
    )
    for at, (*setup, prompt) in enumerate(CONVERSATIONS)
    for style in (None, "en_academic_v1")
]
ENTRY = st.fixed_dictionaries(
    {"gloss": st.sampled_from(["a thing in a river", "a wall"])},
    optional={
        "lemma": st.sampled_from(NAMES),
        "aliases": st.lists(st.sampled_from(NAMES), max_size=1),
        "confidence": st.just(0.5),
        "pos": st.sampled_from(["noun", "verb"]),
        "examples": st.just(["The one at Hoover"]),
    },
)
LINKS = [
    (one, relation, other)
    for relation in ("is_a", "disjoint_with", "causes", "requires")
    for one in IDS
    for other in IDS
    if one != other
]
FACT = st.fixed_dictionaries({}, optional={"negated": st.just(True), "reason": st.just("it must")})
TEACHING = {
    "supersedes": [entry("weir", "a taught dam", supersedes="terms:weir")],
    "disputes": [fact("terms:weir", "causes", "terms:boat", disputes="terms:dam")],
    "nothing": [entry("lock", "a gated basin")],
}
PARTS = {
    **dict.fromkeys(IDS, ENTRY),
    **{f"fact {at}": st.none() | st.tuples(st.sampled_from(LINKS), FACT) for at in range(5)},
    "extra": st.none() | ENTRY,
    "order": st.sampled_from([1, -1]),
    "teaching": st.sampled_from(sorted(TEACHING)),
    "transitive": st.booleans(),
    "opening": st.sampled_from(["Well,", "Look,"]),
    "register": st.sampled_from([None, "custom"]),
}
EDIT = st.sampled_from(sorted(PARTS)).flatmap(lambda part: st.tuples(st.just(part), PARTS[part]))


def built(parts):
    entries = [entry(name) | parts[name] for name in (*IDS, "extra") if parts[name]]
    facts = dict(filter(None, (parts[f"fact {at}"] for at in range(5))))
    rows = [*entries, *(fact(*link, **fields) for link, fields in facts.items())][:: parts["order"]]
    relations = RELATIONS | {"requires": {"wording": "requires", "transitive": parts["transitive"]}}
    packs = [
        knowledge(*rows, relations=relations),
        knowledge(*TEACHING[parts["teaching"]], pack_id="taught", role="teaching"),
        axis("register", discourse_markers={"openings": [parts["opening"]]}),
    ]
    return side(packs=packs, cases=CASES, register_pack_id=parts["register"])


@seed(1)
@settings(max_examples=30, deadline=None, database=None, phases=[Phase.generate])
@given(st.fixed_dictionaries(PARTS), st.lists(EDIT, min_size=1, max_size=3))
def test_diff_is_the_same_as_when_both_sides_are_asked_everything(parts, changes):
    before, after = built(parts), built(parts | dict(changes))
    diff = compare(before, after)
    with patch.object(Asker, "_have_same_inputs", return_value=False):
        assert diff == compare(before, after)
    assert diff.regressions == edits(before, after).regressions


@pytest.mark.parametrize(
    ("prompt", "added"),
    [
        ("What is a sluce?", entry("sluice", "a gate")),
        ("What is a weir?", entry("sill", "a ledge", aliases=["weir"])),
        ("Is a weir a barrier?", fact("dam", "is_a", "barrier")),
        ("Is a weir a barrier?", fact("dam", "disjoint_with", "barrier")),
        ("Tell me about weirs.", fact("barrier", "causes", "weir")),
    ],
)
def test_edit_shows_in_answers_about_other_terms(prompt, added):
    rows = DAM, WEIR, entry("barrier", "a block"), fact("weir", "is_a", "dam")
    old, new = Asker(side(*rows), side(*rows, added)).answers(Case("one", prompt))
    assert old.text != new.text


@pytest.fixture
def turns(monkeypatch):
    taken, chat = [], ChatRuntime.chat
    monkeypatch.setattr(ChatRuntime, "chat", lambda self, prompt: taken.append(prompt) or chat(self, prompt))
    return taken


def test_question_whose_mount_is_unedited_takes_no_turn(turns):
    assert compare(side(DAM, cases=CASES), side(DAM, cases=CASES)).asked == len(CASES) + 1
    assert turns == []
