"""Conversations are isolated, and bounded in number and size."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from core_runtime import RegisterPackError, limits
from core_runtime.assistant.conversation.mount import MountRequest
from core_runtime.serving.conversations import ConversationFullError
from tests.serving.steps import WEIR, document, rows


def test_told_fact_stays_in_its_conversation_across_a_change_of_mount(service):
    service.turn("Rex is a dog.", "a")
    assert service.turn("Is Rex a dog?", "b").verdict != "entailed"
    assert service.turn("Is Rex a dog?", "a", MountRequest(register_pack_id="terse_v1")).verdict == "entailed"
    assert service.turn(WEIR, "a", MountRequest(knowledge_pack_ids=())).refusal_reason == "unknown_term"


def test_least_recently_used_conversation_is_forgotten_and_the_journal_replays(service, live, monkeypatch):
    monkeypatch.setattr(limits, "CONVERSATIONS", 2)
    assert [service.turn(WEIR, name).turn_index for name in "abacab"] == [0, 0, 1, 0, 2, 0]
    assert document(live, "replay")["matched"] == 6


def test_bad_request_leaves_existing_conversations_intact(service, monkeypatch):
    monkeypatch.setattr(limits, "CONVERSATIONS", 1)
    service.turn(WEIR, "a")
    for name in "ab":
        with pytest.raises(RegisterPackError):
            service.turn(WEIR, name, MountRequest(register_pack_id="absent"))
    assert service.turn(WEIR, "a").turn_index == 1


def test_conversation_is_limited_in_turns_and_characters(service, client, monkeypatch):
    monkeypatch.setattr(limits, "CONVERSATION_TURNS", 2)
    monkeypatch.setattr(limits, "CONVERSATION_CHARACTERS", 10)
    responses = [client.post("/chat/turn", json={"prompt": WEIR, "conversation_id": "a"}) for _ in range(3)]
    assert [response.status_code for response in responses] == [200, 200, 409]
    assert "limit of 2 turns. Start another" in responses[-1].json()["error"]
    service.turn("Rex is a dog.", "b")
    with pytest.raises(ConversationFullError, match="10 characters"):
        service.turn(WEIR, "b")


def test_concurrent_turns_of_one_conversation_run_in_sequence(service, live):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: service.turn(WEIR, "a"), range(40)))
    assert [row["turn_index"] for row in rows(live)] == list(range(40))
