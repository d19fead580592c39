"""OpenAI's protocol and the Model Context Protocol, each through its official client."""

import asyncio

import openai
import pytest
from mcp import Client, StdioServerParameters

from core_runtime.review.proposal_list import listing
from core_runtime.serving.asked_questions import QuestionLog
from core_runtime.serving.conversations import ConversationFullError
from core_runtime.serving.service import Service
from tests.builders import ROOT
from tests.serving.steps import CORRECTION, MARK, WEIR, command, document, promote_edition, rewrite, rows, running


def user(content):
    return {"role": "user", "content": content}


def chat(*prompts):
    return [one for prompt in prompts for one in (user(prompt), {"role": "assistant", "content": "A weir is a hat."})][
        :-1
    ]


def test_openai_client_lists_asks_streams_and_follows_up(live):
    token = document(live, "token", "add", "front end", "--role", "ask")["token"]
    with running(live, "--include-content") as (_, url):
        client = openai.OpenAI(base_url=f"{url}/v1", api_key=token, max_retries=0, _strict_response_validation=True)

        def said(messages, **options):
            return client.chat.completions.create(model="core", messages=messages, **options)

        assert [one.id for one in client.models.list()] == [client.models.retrieve("core").id] == ["core"]
        surface = document(live, "ask", WEIR)["surface"]
        whole = said(
            [{"role": "system", "content": "Make it up."}, user([{"type": "text", "text": WEIR}])], temperature=1
        )
        assert (whole.choices[0].message.content, whole.choices[0].finish_reason) == (surface, "stop")
        assert (whole.core["sources"][0]["id"], whole.core["ignored_roles"]) == ("terms:weir", ["system"])
        chunks = list(said(chat(WEIR), stream=True, stream_options={"include_usage": True}))
        assert "".join(one.choices[0].delta.content or "" for one in chunks[:-1]) == surface and chunks[-1].usage

        said(chat("Rex is a dog."))
        for _ in ("held", "restored"):
            assert said(chat("Rex is a dog.", "Is Rex a dog?")).core["verdict"] == "entailed"
        assert said(chat("Is Rex a dog?")).core["verdict"] != "entailed"
        assert MARK in said(chat(WEIR, CORRECTION, WEIR)).choices[0].message.content and listing(live) == []
        said(chat("What is a dam?", CORRECTION))
        assert len(listing(live)) == 1

        image = user([{"type": "image_url", "image_url": {"url": "data:,"}}])
        for error, fix, call in [
            (
                openai.NotFoundError,
                "Ask for 'core'",
                lambda: client.chat.completions.create(model="x", messages=chat(WEIR)),
            ),
            (openai.BadRequestError, "text alone", lambda: said([image])),
            (openai.BadRequestError, "last message", lambda: said([])),
            (openai.BadRequestError, "Leave out `n`", lambda: said(chat(WEIR), n=2)),
            (openai.BadRequestError, "role", lambda: said([{"role": "robot", "content": WEIR}])),
            (openai.AuthenticationError, "token", lambda: client.with_options(api_key="wrong").models.list()),
        ]:
            with pytest.raises(error) as raised:
                call()
            assert fix in raised.value.body["message"]
    assert [row["route"] for row in rows(live)].count("turn") == 8
    assert document(live, "replay")["matched"] == len(rows(live)) == 12


def test_history_that_would_take_too_long_to_restore_is_refused(live):
    service = Service(live)
    with pytest.raises(ConversationFullError, match="Start a new one"):
        service.turn_after(["x" * 19_000] * 3, WEIR)
    assert rows(live) == []


def test_mcp_client_asks_searches_checks_and_follows_a_release(live):
    async def main():
        program, *arguments = command(live, "mcp")
        async with Client(StdioServerParameters(command=program, args=arguments, cwd=ROOT)) as client:

            async def call(name, **given):
                result = await client.call_tool(name, given)
                assert not result.is_error, result.content
                return result.structured_content

            assert [tool.name for tool in (await client.list_tools()).tools] == ["ask", "search", "check"]
            first = await call("ask", prompt=WEIR)
            assert "pattern 1" in first["surface"] and first["sources"][0]["source"].startswith("terms.csv")
            again = await call("ask", prompt="Is it a dam?", conversation_id=first["conversation_id"])
            assert again["verdict"] == "entailed"
            assert (await call("ask", prompt="What is a zork?"))["refusal_reason"] == "unknown_term"
            assert (await call("search", query="barrier river"))["results"][0]["id"] == "terms:dam"
            mistake = await client.call_tool("search", {"query": "dam", "limit": 0})
            assert mistake.is_error and "from 1 to 100" in mistake.content[0].text
            claim = "A weir is a low dam of pattern 1."
            assert (await call("check", text=claim))["claims"][0]["verdict"] == "supported"
            promote_edition(live, 2)
            assert (await call("check", text=claim))["claims"][0]["verdict"] == "contradicted"

    asyncio.run(main())


def test_image_in_an_earlier_message_does_not_end_the_conversation(client):
    image = {"type": "image_url", "image_url": {"url": "data:,"}}
    messages = [user([{"type": "text", "text": WEIR}, image]), user([image]), user("Is it a dam?")]
    reply = client.post("/v1/chat/completions", json={"model": "core", "messages": messages}).raise_for_status().json()
    assert (reply["core"]["verdict"], reply["core"]["ignored_parts"]) == ("entailed", ["image_url"])


def test_prompts_that_a_front_end_writes_for_itself_are_not_taken_for_questions(live, client):
    own = [
        "### Task:\nName this chat in a few words.\n### Chat History:\n<chat_history>\nUSER: hi\n</chat_history>",
        "### Task: Tag it.",
        "Donne un titre.\n\nUser: What is a weir?\nAI: A low dam.",
        'Label it: [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "Hello."}]',
        "Please write a short title for our conversation, with no quotes.",
    ]
    asked = ["How do I change the title of the chat?", "Task: renew my permit", "user: jo\nI cannot log in"]
    asked += ["Give me a summary of the leave policy"]
    for prompt in own + asked:
        client.post("/v1/chat/completions", json={"model": "core", "messages": [user(prompt)]}).raise_for_status()
    assert [row["route"] for row in rows(live)] == ["background"] * len(own) + ["turn"] * len(asked)
    assert document(live, "replay")["matched"] == len(own + asked)
    # A journal from before there was such a route.
    rewrite(live, [row | {"route": "turn"} for row in rows(live)])
    assert [one.prompt for one in QuestionLog(live).read().questions] == asked
