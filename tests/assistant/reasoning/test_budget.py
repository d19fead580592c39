"""What a turn may cost. These tests count steps of work, never seconds. The prompts are model-written."""

from itertools import pairwise, product
from pathlib import Path
from random import Random

import pytest

from core_runtime import limits
from core_runtime.assistant.reading.budget import Budget
from core_runtime.assistant.reasoning.vault import Vault
from tests.builders import RIVERS, entry, fact, knowledge, runtime

PROMPTS = Path(__file__).parent / "prompts"
NAMES = ["".join(letters) for letters in product("BDGKZ", "aeiou", "bdgkp", "o", "bk")]
SHORT = "All dogs are mammals. No mammal is a fish. Rex is a dog. So Rex is a fish."
RULE = "Everyone who likes someone who likes someone is happy."


def costed(conversation, prompt):
    with Budget() as budget:
        return conversation.chat(prompt), budget.spent


def likings(count):
    return [f"{one} likes {other}." for one, other in pairwise(NAMES[: count + 1])]


COSTLY = {
    **{path.stem: path.read_text(encoding="utf-8") for path in sorted(PROMPTS.glob("*.txt"))},
    "nested exclusive or": "(" * 30 + "p" + " or q but not both)" * 30 + ". So p.",
    "nested either": "either p or (" * 30 + "q" + ")" * 30 + ". So q.",
    "many long sentences": ("Al is " + "not red and " * 120 + "big. ") * 13 + "So Al is big.",
    "many facts under a rule": " ".join([*likings(190), RULE, "Is Babob rich?"]),
}


@pytest.mark.parametrize("name", COSTLY)
def test_no_prompt_costs_more_than_a_thousand_short_arguments(name):
    response, spent = costed(runtime(), COSTLY[name])
    assert spent <= 1000 * costed(runtime(), SHORT)[1]
    assert response.verdict or response.refusal_reason == "too_large"


def test_all_readings_share_one_budget(monkeypatch):
    facts = " ".join([*likings(10), RULE])
    plain, ambiguous = (f"{facts} {rex} Is Babob happy?" for rex in ("", "Rex is a dog or a cat and a pet. " * 4))
    assert runtime().chat(ambiguous).verdict == "entailed"
    monkeypatch.setattr(limits, "WORK", 4 * costed(runtime(), plain)[1])
    assert runtime().chat(plain).verdict == "entailed"
    assert runtime().chat(ambiguous).refusal_reason == "too_large"


def test_prompt_costs_the_same_whatever_was_read_before():
    prompt = "Every quillet is a snerd. Vob is a quillet. So Vob is a snerd."
    assert costed(runtime(), prompt)[1] == costed(runtime(), prompt)[1]


@pytest.mark.parametrize("prompt", [SHORT, "Lumo is a weir.", "Is Rex a barrier?", "Rex is no longer a weir."])
def test_turn_gives_its_answer_or_names_the_budget_wherever_that_runs_out(prompt, monkeypatch):
    def told():
        conversation = runtime(RIVERS)
        conversation.chat("Rex is a weir.")
        return conversation

    whole, spent = costed(told(), prompt)
    for work in range(0, spent, spent // 25):
        conversation = told()
        with monkeypatch.context() as patch:
            patch.setattr(limits, "WORK", work)
            response = conversation.chat(prompt)
        if response.refusal:
            assert response.refusal_reason == "too_large"
            assert f"{work:,} steps of work" in response.surface
            assert conversation.respond("What is Rex?") == "You told me: “Rex is a weir.”"
        else:
            assert response.verdict == whole.verdict


@pytest.mark.parametrize("clause", ["{} is tall", "{} is a dog", "{} sings", "{} likes Tom", "{} has a car"])
@pytest.mark.parametrize("count", [11, 40])
def test_plain_clauses_joined_by_and_are_answered(clause, count):
    clauses = [clause.format(name) for name in NAMES[:count]]
    assert runtime().chat(f"{' and '.join(clauses)}. So {clauses[5]}.").verdict == "entailed"


@pytest.mark.parametrize(
    "statements",
    [
        [RULE, *likings(160)],
        ["All dogs bark.", *(f"{name} is a dog." for name in NAMES[:160])],
        ["Every dam is old.", *(f"{name} is a weir." for name in NAMES[:160])],
        [f"Rex is a {name.lower()}." for name in NAMES[:160]],
    ],
    ids=lambda statements: statements[1],
)
def test_telling_a_fact_costs_no_more_in_a_full_vault(statements):
    conversation = runtime(RIVERS)
    turns = [costed(conversation, statement) for statement in statements]
    assert not any(response.refusal for response, _ in turns)
    assert turns[-1][1] <= 1.2 * turns[5][1]
    at_once, spent = costed(runtime(RIVERS), " ".join(statements))
    assert not at_once.refusal
    assert spent <= 1.2 * sum(cost for _, cost in turns)


def test_question_over_many_told_facts_and_a_nested_rule_is_answered():
    conversation = runtime()
    conversation.chat(" ".join([RULE, *likings(40)]))
    assert conversation.chat(f"Is {NAMES[0]} happy?").verdict == "entailed"


def test_quick_check_admits_only_what_the_solver_would(monkeypatch):
    random = Random(3)
    kinds, names = ["weir", "dam", "boat", "barrier", "dog", "person"], ["Al", "Bo"]
    shapes = [
        *("{n} is a {k}.", "{n} is not a {k}.", "Every {k} is a {j}.", "No {k} is a {j}.", "Some {k} is not a {j}."),
        *("{n} is a {k} or a {j}.", "{n} likes {m}.", "{n} does not like {m}.", "Everyone who likes {n} is a {k}."),
        *("No one is a {k}.", "{n} is a {k} if and only if {m} is not a {j}.", "There is no {k}."),
    ]

    def statement():
        (k, j), (n, m) = random.sample(kinds, 2), random.sample(names, 2)
        return random.choice(shapes).format(k=k, j=j, n=n, m=m)

    talks = [[statement() for _ in range(7)] for _ in range(150)]

    def replies():
        return [list(map(runtime(RIVERS).respond, talk)) for talk in talks]

    quick = replies()
    monkeypatch.setattr(Vault, "plainly_admits", lambda *_: False)
    assert quick == replies()


@pytest.mark.parametrize(
    ("prompt", "verdict"),
    [
        ("Is a crane a jack?", "refuted"),
        ("Is a crane a mole?", "unknown"),
        ("Is a crane a bird?", "entailed"),
        ("Is Zed a jack?", "refuted"),
    ],
)
def test_claim_about_many_senses_costs_in_proportion_to_them(prompt, verdict):
    def asked(count):
        rows = [entry(term, "a thing") for term in ("bird", "tool")] + [fact("bird", "disjoint_with", "tool")]
        for term, at in product(("crane", "jack", "mole"), range(count)):
            rows.append(entry(term, f"a thing of sort {at}", id=f"{term}{at}"))
            rows += [] if term == "mole" else [fact(f"{term}{at}", "is_a", "bird" if term == "crane" else "tool")]
        conversation = runtime(knowledge(*rows))
        conversation.chat("Zed is a crane.")
        return costed(conversation, prompt)

    (_, few), (response, many) = asked(50), asked(500)
    assert response.verdict == verdict
    assert many <= 11 * few
