"""The HTTP contract, and what the guard keeps out."""

import json

import jsonschema
import pytest
from fastapi.testclient import TestClient

from core_pipelines.server.access import Access, access_for
from core_pipelines.server.app import create_app
from core_runtime import limits
from core_runtime.errors import InputError
from tests.faults.scenario import import_edition
from tests.serving.steps import CORRECTION, MARK, WEIR, document, promote_edition, rows

JSON = {"content-type": "application/json"}
BAD_BODIES = [
    (b"", 422, "'prompt' is missing"),
    (b'{"prompt": "a"', 400, "not valid JSON"),
    (b'{"prompt": "\xff"}', 400, "Encode it as UTF-8"),
    (b'{"prompt": "\\ud800"}', 400, "half of a character"),
    (b'{"\\udfff": 1}', 400, "half of a character"),
    (b'{"prompt": "a", "prompt": "b"}', 400, "is repeated"),
    (b'{"prompt": ' + b"9" * 5000 + b"}", 400, "not valid JSON"),
    (b"[" * 100_000, 400, "Flatten it"),
    (b"[" * 100 + b"]" * 100, 400, "Flatten it"),
    (b"[" + b"[]," * 70 + b'"\\' * 100_000, 400, "not valid JSON"),
    (b'["a"]', 422, "Write an object"),
    (b'{"prompt": NaN}', 422, "Write text"),
    (b'{"promt": "a"}', 422, "Did you mean 'prompt'?"),
    (b'{"prompt": "a", "conversation_id": 7}', 422, "Write text"),
    (b'{"prompt": "a", "conversation_id": "' + b"c" * 201 + b'"}', 422, "at most 200"),
    (b'{"prompt": "a", "mount": {"draft": true}}', 422, "unknown key 'mount.draft'"),
    (b'{"prompt": "a", "mount": {"people_means_anything": "yes"}}', 422, "true or false"),
    (b'{"prompt": "a", "mount": {"output_language": "el"}}', 422, "grc"),
    (b'{"prompt": "a", "mount": {"register_pack_id": "terse"}}', 422, "Did you mean 'terse_v1'?"),
    (b'{"prompt": "a", "mount": {"register_pack_id": "../terse_v1"}}', 422, "should match pattern"),
    (b'{"prompt": "a", "mount": {"knowledge_pack_ids": "terms"}}', 422, "Write a list"),
    (b'{"prompt": "a", "mount": {"knowledge_pack_ids": ["term"]}}', 422, "Did you mean 'terms'?"),
    (b'{"prompt": "' + b"a" * limits.HTTP_BODY_BYTES + b'"}', 413, "256 KB"),
]


def ask(client, prompt, **body):
    response = client.post("/chat/turn", json={"prompt": prompt, **body})
    assert response.status_code == 200, response.text
    return response.json()


def test_turn_matches_core_ask(client, live):
    answer = ask(client, WEIR, mount={"register_pack_id": "terse_v1"})
    added = {key: answer.pop(key) for key in ("conversation_id", "release", "turn_index", "turn_id", "sources")}
    assert answer == document(live, "ask", WEIR, "--register", "terse_v1")
    assert (added["release"], added["turn_index"]) == (client.get("/health").json()["release"], 0)
    assert ask(client, WEIR)["conversation_id"] != added["conversation_id"]


def test_output_language_holds_for_its_turn_and_replays(client, live):
    assert "no Biblical Hebrew lens" in ask(client, WEIR, mount={"output_language": "he"})["surface"]
    assert "Hebrew" not in ask(client, WEIR)["surface"]
    hebrew, english = rows(live)
    assert hebrew["mount"]["output_language"] == hebrew["mounted"]["output_language"] == "he"
    assert "output_language" not in english["mount"] | english["mounted"]
    assert document(live, "replay")["matched"] == 2


def test_bad_body_is_rejected_with_a_fix_and_kept_out_of_the_journal(client, live):
    for body, status, fix in BAD_BODIES:
        response = client.post("/chat/turn", content=body, headers=JSON)
        assert (response.status_code, fix in response.json()["error"]) == (status, True), response.text
    assert rows(live) == []


def test_bad_request_gets_a_json_reason(client):
    for status, fix, response in [
        (415, "application/json", client.post("/chat/turn", data={"prompt": WEIR})),
        (415, "application/json", client.post("/chat/turn", content=json.dumps({"prompt": WEIR}))),
        (422, "register_pack_id", client.post("/chat/compare", json={"prompt": WEIR, "axis": "register"})),
        (404, "core review", client.post("/review/0123456789ab/accept")),
        (422, "Write text", client.post("/review/0123456789ab/reject", json={"reason": 1})),
        (404, "/docs", client.get("/static/%2e%2e/app.py")),
        (405, "/docs", client.get("/chat/turn")),
    ]:
        assert (response.status_code, fix in response.json()["error"]) == (status, True), response.text


def test_odd_prompt_gets_an_ordinary_refusal(client):
    for prompt in ("", "\x00\u2028", "a" * (limits.PROMPT_CHARACTERS + 1)):
        assert ask(client, prompt)["refusal_reason"] in ("unreadable", "too_large")


def test_foreign_host_or_origin_is_rejected(client):
    for host in ("rebound.example", "127.0.0.1.example", "localhost@example", "192.0.2.1", ""):
        assert client.get("/", headers={"host": host}).status_code == 400
    for origin in ("http://other.example", "null", "http://127.0.0.1:8001"):
        assert client.post("/review/a/accept", headers={"origin": origin}).status_code == 403
    for host in ("localhost:9", "[::1]:8000"):
        assert client.get("/health", headers={"host": host, "origin": f"http://{host}"}).status_code == 200


def test_every_api_route_requires_the_token(service):
    client = TestClient(create_app(service, Access("s3cret", frozenset({"core.example"}))), "http://core.example")
    paths = client.get("/openapi.json").json()["paths"]
    assert len(paths) >= 9
    for path, methods in paths.items():
        for given in (b"", b"Bearer s3cre", b"Basic s3cret", b"Bearer \xe9"):
            response = client.request(next(iter(methods)), path, headers={"authorization": given})
            assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer"), path
    assert client.get("/health", headers={"authorization": "Bearer s3cret"}).status_code == 200
    assert client.get("/").status_code == client.get("/static/index.html").status_code == 200
    assert client.get("/", headers={"host": "other.example"}).status_code == 400


def test_serving_beyond_loopback_requires_a_token(monkeypatch):
    monkeypatch.setenv("CORE_SERVE_TOKEN", "")
    for host, allowed in (("0.0.0.0", ()), ("::", ()), ("", ()), ("127.0.0.1", ("core.example",))):
        with pytest.raises(InputError, match="Set CORE_SERVE_TOKEN"):
            access_for(host, allowed)
    monkeypatch.setenv("CORE_SERVE_TOKEN", "s3cret")
    assert access_for("0.0.0.0", ["Core.example"]).answers_to("core.example:8000")


def test_pages_load_only_from_their_own_origin(client):
    policy = client.get("/").headers["content-security-policy"]
    assert "default-src 'self'" in policy and "unsafe" not in policy
    page = client.get("/docs").text
    assert "://" not in page and "/docs/files/swagger-ui-bundle.js" in page
    assert client.get("/docs/files/swagger-ui-bundle.js").status_code == 200


def test_responses_match_the_openapi_schema(client, live):
    described = client.get("/openapi.json").json()
    ask(client, CORRECTION)
    # The queue has `faults` only while a proposal is damaged.
    (live.state / "proposals" / "0123456789ab.json").write_text("[]")
    for path, body in [
        ("/chat/turn", {"prompt": WEIR}),
        ("/chat/turn", {"prompt": "What is a zork?"}),
        ("/chat/compare", {"prompt": WEIR, "axis": "register_pack_id"}),
        *((path, None) for path in ("/health", "/release", "/review")),
    ]:
        method = "post" if body else "get"
        schema = described["paths"][path][method]["responses"]["200"]["content"]["application/json"]["schema"]
        answer = client.request(method, path, json=body).json()
        jsonschema.validate(answer, schema | {"components": described["components"]})
        assert answer.keys() == described["components"]["schemas"][schema["$ref"].split("/")[-1]]["properties"].keys()


def test_comparison_covers_every_pack_and_files_no_proposal(client, live):
    registers = client.get("/release").json()["axes"]["register_pack_id"]
    answers = client.post("/chat/compare", json={"prompt": WEIR, "axis": "register_pack_id"}).json()["answers"]
    assert [one["pack_id"] for one in answers] == [one["id"] for one in registers["packs"]]
    assert (len({one["surface"] for one in answers}), len({one["trace_hash"] for one in answers})) == (2, 1)
    assert [(row["route"], row["content"]["surface"]) for row in rows(live)] == [
        ("compare", one["surface"]) for one in answers
    ]
    answers = client.post("/chat/compare", json={"prompt": CORRECTION, "axis": "register_pack_id"}).json()["answers"]
    assert all(one["surface"].startswith("I made no proposal") for one in answers)
    assert client.get("/review").json() == {"proposals": []}


def test_rejecting_a_proposal_withdraws_it_from_its_conversation(client):
    ask(client, CORRECTION, conversation_id="a")
    assert MARK in ask(client, WEIR, conversation_id="a")["surface"]
    assert MARK not in ask(client, WEIR, conversation_id="b")["surface"]
    (proposal,) = client.get("/review").json()["proposals"]
    rejected = client.post(f"/review/{proposal['id']}/reject", json={"reviewer": "Ada", "reason": "No."}).json()
    assert (rejected["status"], rejected["reviewer"], rejected["reason"]) == ("rejected", "Ada", "No.")
    told = ask(client, WEIR, conversation_id="a")
    assert ("pattern 1" in told["surface"], "The reason given: No." in told["notices"][0]) == (True, True)
    ask(client, CORRECTION, conversation_id="a")
    assert client.post(f"/review/{proposal['id']}/accept", json={"reviewer": "Ada"}).json()["status"] == "accepted"


def test_report_describes_the_live_release(client, live):
    promote_edition(live, 2)
    import_edition(live, 3)
    report = client.get("/report")
    assert "<h2>Release 2</h2>" in report.text and "<del>1</del><ins>2</ins>" in report.text
    assert "<ins>3</ins>" not in report.text and "default-src 'none'" in report.headers["content-security-policy"]


def test_review_names_every_rival_unless_asked_for_fewer(service, client):
    for count in range(23):
        service.turn(f"No, a weir is a fence of {count} posts.")
    for query, named in (("", 22), ("?rivals=5", 5)):
        listed = client.get(f"/review{query}").json()["proposals"]
        assert [(len(one["rivals"]), one["rival_count"]) for one in listed] == [(named, 22)] * 23
    assert "rivals" in client.get("/review?rivals=-1").json()["error"]
