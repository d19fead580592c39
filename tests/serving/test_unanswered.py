"""The saved query of all that went unanswered."""

from core_runtime.serving.service import Service
from tests.serving.steps import WEIR, core, document


def test_every_unanswered_turn_is_in_one_group_with_its_like(service, live):
    refunds = ["How do I get a refund?", "how do i get a refund", "any refunds?", "Can I have my refund now?"]
    for prompt in (*refunds, "What is a sluice?", "sluice definition", "Is Rex a dog?", WEIR, "hello", "thanks"):
        service.turn(prompt)
    Service(live).turn("a secret question")
    groups = document(live, "sql", "--saved", "unanswered")
    assert [(one["question"], one["asked"]) for one in groups[:2]] == [(refunds[0], 4), ("What is a sluice?", 2)]
    assert [one["asked"] for one in groups[2:]] == [1, 1] and groups[-1]["question"].startswith("(redacted")


def test_command_line_shows_the_first_offer_in_full_as_a_search_result(live):
    shown = core(live, "ask", "which low dam has a pattern").stdout
    assert shown.startswith("This search result may help, from “weir”:\n> ") and "pattern 1" in shown
