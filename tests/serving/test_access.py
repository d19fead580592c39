"""Named tokens, roles and rate limits."""

import json

import pytest
from fastapi.testclient import TestClient
from starlette.exceptions import HTTPException

from core_pipelines.server.access import Access, access_for
from core_pipelines.server.app import create_app
from core_pipelines.server.rate_limit import RateLimit
from core_runtime.errors import InputError
from core_runtime.serving.tokens import Principal, TokenFile, tokens_path
from tests.serving.steps import CORRECTION, MARK, WEIR, core, document

OPEN_TO_ASKERS = {"/chat/turn", "/chat/compare", "/feedback", "/search", "/browse", "/examples", "/check", "/health"}
OPEN_TO_ASKERS |= {"/documents"}
OPEN_TO_ASKERS |= {"/release", "/me", "/metrics", "/v1/models", "/v1/models/{model}", "/v1/chat/completions"}


def holder(workspace, name, role):
    return {"authorization": f"Bearer {document(workspace, 'token', 'add', name, '--role', role)['token']}"}


def guarded(service, shared=None, **options):
    access = Access(shared, named=TokenFile(tokens_path(service.workspace)))
    return TestClient(create_app(service, access, **options), "http://127.0.0.1")


def test_token_is_needed_from_its_adding_and_stops_at_its_revoking(service, live):
    client = guarded(service)
    assert client.get("/me").json() == {"name": None, "role": "review", "keeps_prompts": True}
    ada = holder(live, "Ada L.", "ask")
    assert (client.get("/me").status_code, client.get("/me", headers=ada).json()["name"]) == (401, "Ada L.")
    secret, path = ada["authorization"].split()[1], tokens_path(live)
    assert secret not in path.read_text() + core(live, "token", "list").stdout and path.stat().st_mode & 0o077 == 0
    stored = {"authorization": f"Bearer {json.loads(path.read_text())['tokens'][0]['sha256']}"}
    assert client.get("/me", headers=stored).status_code == 401
    core(live, "token", "revoke", "Ada L.")
    assert [client.get("/me", headers=given).status_code for given in (ada, {})] == [401, 401]
    assert guarded(service).get("/me").status_code == 401
    assert client.get("/me", headers=holder(live, "Ada L.", "review")).json()["role"] == "review"
    assert [bool(one["revoked_at"]) for one in document(live, "token")] == [True, False]


def test_lost_or_damaged_tokens_let_nobody_in(service, live):
    client, ada = guarded(service), holder(live, "ada", "review")
    assert client.get("/me", headers=ada).status_code == 200
    tokens_path(live).write_text("{")
    assert [client.get("/me", headers=given).status_code for given in (ada, {})] == [503, 401]
    tokens_path(live).unlink()
    assert [client.get("/me", headers=given).status_code for given in (ada, {})] == [401, 401]


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        (["add", "ADA", "--role", "ask"], "already"),
        (["add", "two\nlines", "--role", "ask"], "plain text"),
        (["add", "", "--role", "ask"], "plain text"),
        (["add", "bob"], "--role"),
        (["revoke", "adda"], "Did you mean 'ada'"),
    ],
)
def test_mistaken_token_command_names_the_fix(live, arguments, fix):
    holder(live, "ada", "ask")
    with pytest.raises(InputError, match=fix):
        core(live, "token", *arguments)


def test_named_token_lets_the_server_listen_beyond_loopback(live):
    holder(live, "ada", "ask")
    assert access_for("0.0.0.0", (), TokenFile(tokens_path(live))).answers_to("192.0.2.1")


def test_asker_is_forbidden_every_route_but_those_for_asking(service, live):
    client, ada = guarded(service), holder(live, "ada", "ask")
    paths = client.get("/openapi.json").json()["paths"]
    allowed = {
        path
        for path, methods in paths.items()
        if client.request(next(iter(methods)), path, headers=ada).status_code != 403
    }
    assert allowed == OPEN_TO_ASKERS and {"/review", "/report", "/gaps", "/targets"} < paths.keys()


def test_asker_cannot_join_or_rate_the_conversation_of_another(service, live):
    client, ada, bob = guarded(service), holder(live, "ada", "ask"), holder(live, "bob", "ask")

    def say(prompt, given):
        return client.post("/chat/turn", json={"prompt": prompt, "conversation_id": "c"}, headers=given).json()

    opinion = {"turn_id": say(CORRECTION, ada)["turn_id"], "helpful": False}
    assert (MARK in say(WEIR, bob)["surface"], MARK in say(WEIR, ada)["surface"]) == (False, True)
    assert [client.post("/feedback", json=opinion, headers=given).status_code for given in (bob, ada)] == [404, 200]


def test_decision_carries_the_name_of_its_token_and_the_shared_token_names_its_own(service, live):
    client, ada = guarded(service, "s3cret"), holder(live, "ada", "review")
    for given, name in ((ada, "ada"), ({"authorization": "Bearer s3cret"}, "Mallory")):
        service.turn(f"No, a weir is a fence that {name} built.")
        proposal = client.get("/review", headers=given).json()["proposals"][-1]["id"]
        decided = client.post(f"/review/{proposal}/accept", json={"reviewer": "Mallory"}, headers=given)
        assert decided.json()["reviewer"] == name


def test_client_past_its_rate_is_refused_and_others_are_not(service, live):
    client, ada, bob = guarded(service, requests_per_minute=3), holder(live, "ada", "ask"), holder(live, "bob", "ask")
    answers = [client.get("/me", headers=ada) for _ in range(4)]
    assert [one.status_code for one in answers] == [200, 200, 200, 429]
    assert 0 < int(answers[-1].headers["retry-after"]) <= 20 and "3 requests a minute" in answers[-1].json()["error"]
    assert (client.get("/me", headers=bob).status_code, client.get("/health", headers=ada).status_code) == (200, 200)


def test_allowance_comes_back_and_an_unnamed_client_is_slowed_first():
    now = [0.0]
    limit, ada, unnamed = RateLimit(60, lambda: now[0]), Principal("ask", "ada"), Principal("review")
    assert {limit.charge(one, one.name or "here") for one in (ada, unnamed) for _ in range(60)} == {0}
    assert [limit.charge(unnamed, "here") for _ in range(2)] == [1, 2]
    assert limit.charge(unnamed, "there") == 0
    for refused, address in ((ada, "ada"), (unnamed, "here")):
        with pytest.raises(HTTPException):
            limit.charge(refused, address)
    now[0] = 1
    assert limit.charge(ada, "ada") == 0
