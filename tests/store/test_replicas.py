"""Servers that have only a store's URL and a public key."""

import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from prometheus_client.parser import text_string_to_metric_families

from core_runtime.errors import InputError, StoreError
from core_runtime.release_format.public_keys import read_public_key
from core_runtime.release_format.release import read_head
from core_runtime.releases.ledger import read_ledger
from core_runtime.releases.sharing.signed_head import signed
from core_runtime.releases.signer import Signer
from core_runtime.review.proposal_list import listing
from core_runtime.serving.hand_back import collect, hand_back, prune_store
from core_runtime.serving.replica import replica_folder
from core_runtime.serving.service import Service
from core_runtime.serving.tokens import tokens_path
from tests.faults.processes import Child, die, striking
from tests.serving.steps import CORRECTION, WEIR, core, document, promote_edition, rows
from tests.store.steps import ask, edition_served, eventually


def pushed(team):
    core(origin := team.clone("origin", with_history=True), "push")
    return origin


def fault(client):
    return client.get("/health").json()["fault"] or ""


@pytest.mark.slow
def test_two_replicas_under_load_follow_ten_promotions_and_hand_back_every_turn_once(on_s3):
    origin, done = pushed(on_s3), threading.Event()
    editions = {read_head(origin).candidate: 1}

    def load(client, name):
        answers = []
        while not done.wait(0.02):
            answers.append(ask(client, conversation_id=f"{name} {len(answers) // 100}"))
        return answers

    with (
        on_s3.replica("one", "--include-content") as (first, one),
        on_s3.replica("two", "--include-content") as (second, two),
        ThreadPoolExecutor(4) as pool,
    ):
        loads = [pool.submit(load, client, name) for client in (one, two) for name in "ab"]
        try:
            for edition in range(2, 12):
                promote_edition(origin, edition)
                editions[read_head(origin).candidate] = edition
            eventually(lambda: [client.get("/health").json()["number"] for client in (one, two)] == [11, 11])
        finally:
            done.set()
        conversations = [each.result() for each in loads]
        core(on_s3.clone("second clone"), "rollback")
        eventually(lambda: [client.get("/health").json()["number"] for client in (one, two)] == [12, 12])
        assert (edition_served(one), edition_served(two)) == (10, 10)
        ask(one, CORRECTION)
        ask(two, CORRECTION)
        disliked = ask(two, "What is a dam?")["turn_id"]
        two.post("/feedback", json={"turn_id": disliked, "helpful": False}).raise_for_status()
    assert (first.returncode, second.returncode) == (0, 0)
    assert len([path for path in (on_s3.home / "one/assets/releases").iterdir() if path.is_dir()]) <= 3

    for answers in conversations:
        served = [editions[answer["release"]] for answer in answers]
        assert served == sorted(served) and len(set(served)) > 2
        assert all(f"pattern {editions[answer['release']]}." in answer["surface"] for answer in answers)
    turns, fresh = sum(map(len, conversations)) + 5, on_s3.clone("fresh")
    for _ in range(2):
        counted = document(fresh, "sql", "select count(*) n, count(distinct turn_id) ids from turns")
        assert counted == [{"n": turns, "ids": turns}]
    assert document(fresh, "replay")["matched"] == turns
    assert [one["claimants"] for one in document(fresh, "review")] == [2]
    assert [one["wordings"][0]["turn_id"] for one in document(fresh, "review", "gaps")["gaps"]] == [disliked]


@pytest.mark.slow
def test_replica_serves_on_through_an_outage_and_a_restart_within_it(on_s3):
    origin = pushed(on_s3)
    with on_s3.replica("one") as (server, client), on_s3.outage():
        eventually(lambda: "cannot be reached" in fault(client))
        assert (edition_served(client), client.head("/health").status_code, client.head("/ready").status_code) == (
            1,
            200,
            200,
        )
        server.kill()
        with on_s3.replica("one") as (_, restarted):
            assert edition_served(restarted) == 1 and "cannot be reached" in fault(restarted)
        new = subprocess.run(on_s3.serve_command("two"), capture_output=True, text=True)
        assert (new.returncode, "cannot be reached" in new.stderr) == (2, True)
    promote_edition(origin, 2)
    with on_s3.replica("one") as (_, client):
        assert (edition_served(client), fault(client)) == (2, "")
    assert document(origin, "sql", "select count(*) n from turns") == [{"n": 3}]


def test_replica_refuses_a_replayed_or_forged_head_and_a_tampered_release(on_s3):
    origin = pushed(on_s3)
    old = on_s3.store.get("HEAD.json").content
    promote_edition(origin, 2)
    second = on_s3.store.get("HEAD.json").content
    promote_edition(origin, 3)
    third, key = on_s3.store.get("HEAD.json").content, on_s3.release_key(read_head(origin).candidate)
    on_s3.overwrite(key, on_s3.store.get(key).content.replace(b"pattern 3", b"pattern 9"))
    forged = signed(read_ledger(origin), Signer(Ed25519PrivateKey.generate(), supplied=True))
    on_s3.overwrite("HEAD.json", second)
    with on_s3.replica("one") as (_, client):
        for head, why in ((forged, "not a trusted key"), (third, "does not verify"), (old, "older than release 2")):
            on_s3.overwrite("HEAD.json", head)
            eventually(lambda why=why: why in fault(client))
            assert edition_served(client) == 2
    with on_s3.replica("one") as (_, restarted):
        assert edition_served(restarted) == 2 and "older than" in fault(restarted)
        core(origin, "push")
        eventually(lambda: edition_served(restarted) == 3 and not fault(restarted))
    on_s3.overwrite("HEAD.json", forged)
    assert subprocess.run(on_s3.serve_command("two"), capture_output=True).returncode == 1


def test_replica_takes_a_file_of_tokens_exports_metrics_and_drains(on_folder):
    origin, tokens = pushed(on_folder), on_folder.home / "tokens.json"
    ada, bo = (document(origin, "token", "add", name, "--role", "review")["token"] for name in ("ada", "bo"))
    shutil.copy(tokens_path(origin), tokens)
    with on_folder.replica("one", "--tokens", tokens, "--drain", "600") as (server, client):
        assert (client.get("/ready").status_code, client.get("/metrics").status_code) == (200, 401)
        client.headers["authorization"] = f"Bearer {ada}"
        assert (edition_served(client), client.get("/review").status_code, client.get("/me").json()["role"]) == (
            1,
            404,
            "ask",
        )
        families = text_string_to_metric_families(client.get("/metrics").text)
        found = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
        assert found["core_turns_total", "exact"] == found["core_requests_total", "/chat/turn", "200"] == 1
        assert (
            found["core_release_number",],
            found["core_degraded",],
            found["core_requests_total", "other", "401"],
        ) == (1, 0, 1)

        core(origin, "token", "revoke", "ada")
        shutil.copy(tokens_path(origin), tokens)
        assert client.get("/me").status_code == 401
        client.headers["authorization"] = f"Bearer {bo}"
        server.terminate()
        eventually(lambda: client.head("/ready").status_code == 503)
        assert edition_served(client) == 1
    assert server.returncode == 0


def local_replica(team):
    folder = replica_folder(team.url, [read_public_key(team.key)], team.home / "replica")
    return Service(folder, include_content=True, is_replica=True)


@pytest.mark.parametrize("struck", ["the replica", "the workspace"])
def test_kill_at_each_write_of_the_hand_back_loses_and_doubles_nothing(on_folder, struck):
    origin, replica, asked = pushed(on_folder), local_replica(on_folder), []
    upload, fetch = lambda: hand_back(replica.workspace, on_folder.store), lambda: collect(origin)
    for step in count():
        asked += [replica.turn(prompt, f"c{step}").turn_id for prompt in (WEIR, CORRECTION)]
        replica.feedback(asked[-1], True)
        if struck == "the workspace":
            upload()
        code, _ = Child(striking(die, step, upload if struck == "the replica" else fetch)).wait()
        upload()
        assert fetch() == [] and [row["turn_id"] for row in rows(origin)] == asked
        assert (
            len((origin.state / "feedback.jsonl").read_text().splitlines()) == listing(origin)[0].claimants == step + 1
        )
        if code == 0:
            break
    assert step > 2


def test_edited_traffic_is_named_and_old_traffic_leaves_the_store(on_folder):
    origin, replica = pushed(on_folder), local_replica(on_folder)
    replica.turn(WEIR)
    with on_folder.outage(), pytest.raises(StoreError):
        hand_back(replica.workspace, replica_store := on_folder.store)
    hand_back(replica.workspace, replica_store)
    (key,) = on_folder.store.keys("traffic")
    on_folder.overwrite(key, on_folder.store.get(key).content.replace(b"weir", b"wier"))
    assert "was edited" in collect(origin)[0]
    prune_store(origin, 1)
    assert list(on_folder.store.keys("traffic")) == [key]
    prune_store(origin, 1e-9)
    assert list(on_folder.store.keys("traffic")) == []


def test_mistaken_flags_name_the_fix_and_no_workspace_is_overwritten(on_folder):
    origin, key = on_folder.clone("origin"), str(on_folder.key)
    for flags, fix in (
        (["--from", on_folder.url], "needs --key"),
        (["--key", key], "go with --from"),
        (["--from", "bucket", "--key", key], "not the URL of a store"),
        (["--from", on_folder.url, "--key", key, "--state", str(origin.root)], "is a workspace"),
        (["--from", on_folder.url, "--key", key, "--state", str(on_folder.home / "new")], "holds no release"),
        (["--tokens", "nowhere.json"], "holds no token"),
    ):
        with pytest.raises(InputError, match=fix):
            core(origin, "serve", *flags)


def test_folder_of_a_running_server_is_not_turned_to_another_store(on_folder):
    pushed(on_folder)
    with on_folder.replica("replica") as (_, client):
        before = (on_folder.home / "replica/core.toml").read_text()
        with pytest.raises(InputError, match="in use by a server"):
            replica_folder(f"{on_folder.url}/other", [read_public_key(on_folder.key)], on_folder.home / "replica")
        assert ((on_folder.home / "replica/core.toml").read_text(), edition_served(client)) == (before, 1)
    moved = replica_folder(f"{on_folder.url}/other", [read_public_key(on_folder.key)], on_folder.home / "replica")
    assert moved.store_url().endswith("/other")


def test_traffic_is_kept_back_from_an_empty_mount_point_and_from_other_accounts(on_folder):
    origin, replica, share = pushed(on_folder), local_replica(on_folder), on_folder.home / "the store"
    replica.turn(WEIR)
    with on_folder.outage(), pytest.raises(StoreError, match="kept back"):
        share.mkdir()
        hand_back(replica.workspace, on_folder.store)
    hand_back(replica.workspace, on_folder.store)
    assert (collect(origin), len(rows(origin))) == ([], 1)
    assert [path.stat().st_mode & 0o007 for path in (share / "traffic").iterdir()] == [0]


def test_damaged_cache_is_fetched_again(on_folder):
    pushed(on_folder)
    (cached,) = local_replica(on_folder).workspace.releases.rglob("entries.jsonl")
    cached.write_bytes(cached.read_bytes() + b"x")
    assert "pattern 1" in local_replica(on_folder).turn(WEIR).surface


def test_replica_that_keeps_no_text_declines_a_correction_and_sends_none(on_folder):
    origin = pushed(on_folder)
    with on_folder.replica("one") as (_, client):
        assert "no reviewer would see it" in ask(client, CORRECTION)["surface"]
        messages = [{"role": "user", "content": text} for text in (CORRECTION, WEIR)]
        assert "fish trap" not in client.post("/v1/chat/completions", json={"model": "core", "messages": messages}).text
    sent = b"".join(on_folder.store.get(key).content for key in on_folder.store.keys("traffic"))
    assert b"turn_id" in sent and b"fish" not in sent and document(origin, "review") == []
