"""A server follows the ledger, and never serves a release that does not verify."""

from dataclasses import replace

import pytest
from fastapi.testclient import TestClient

from core_pipelines.server.app import create_app
from core_runtime.errors import IntegrityError
from core_runtime.release_format.release import live_folder
from core_runtime.serving.service import Service
from core_runtime.targets.builtin import BuiltinTarget
from tests.serving.steps import WEIR, core, promote_edition


def edition(service):
    return service.turn(WEIR).surface.partition("pattern ")[2][0]


def test_server_follows_promotion_and_rollback_and_keeps_its_conversations(service, live):
    service.turn("Rex is a dog.", "a")
    promote_edition(live, 2)
    assert edition(service) == "2"
    assert service.turn("Is Rex a dog?", "a").verdict == "entailed"
    core(live, "rollback")
    now = service.follower.current()
    assert (edition(service), now.number, now.entry.action, now.fault) == ("1", 3, "rollback", None)


@pytest.mark.parametrize(
    "name",
    [
        "packs/knowledge/terms/entries.jsonl",
        "evidence.json",
        "attestation.dsse.json",
        "../ledger.jsonl",
        "../HEAD.json",
    ],
)
def test_last_good_release_is_served_until_a_damaged_one_is_repaired(service, client, live, name):
    promote_edition(live, 2)
    path = live_folder(live) / name
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"a", b"b"))
    health = client.get("/health").json()
    assert (edition(service), health["status"], health["number"]) == ("1", "degraded", 1)
    assert health["fault"] == client.get("/release").json()["fault"] is not None
    path.write_bytes(whole)
    assert (edition(service), client.get("/health").json()["fault"]) == ("2", None)


def test_server_keeps_its_release_when_the_new_signer_is_unpinned(service, live):
    promote_edition(live, 2)
    with (live.root / "core.toml").open("a") as settings:
        settings.write(f'\n[trust]\nkeys = ["ed25519:{"0" * 64}"]\n')
    assert (edition(service), "is not among the keys" in service.follower.current().fault) == ("1", True)


def test_server_starts_on_a_damaged_ledger_but_refuses_a_damaged_release(live):
    (live.releases / "ledger.jsonl").write_text("{")
    service = Service(live)
    assert (edition(service), "ledger is damaged" in service.follower.current().fault) == ("1", True)
    (live_folder(live) / "evidence.json").unlink()
    with pytest.raises(IntegrityError, match="does not verify"):
        Service(live)


def test_release_of_other_code_is_served_only_if_its_cases_still_pass(live, monkeypatch):
    monkeypatch.setattr("core_runtime.serving.upgrade_check.running_library", lambda: "0" * 64)
    assert edition(Service(live)) == "1"
    ask = BuiltinTarget.ask
    monkeypatch.setattr(
        BuiltinTarget,
        "ask",
        lambda *given: replace(one := ask(*given), text=one.text.replace("pattern 1", "pattern 9")),
    )
    with TestClient(create_app(Service(live)), base_url="http://127.0.0.1:8000") as client:
        refused = client.post("/chat/turn", json={"prompt": WEIR})
        assert (client.get("/ready").status_code, refused.status_code) == (503, 503)
        assert "lane cognition: 1 case ended wrong" in client.get("/health").json()["fault"]
        promote_edition(live, 2)
        assert client.get("/ready").status_code == 200
        core(live, "rollback")
        assert "pattern 2" in client.post("/chat/turn", json={"prompt": WEIR}).json()["surface"]
        assert client.get("/health").json()["status"] == "degraded"
