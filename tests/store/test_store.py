"""Workspaces that share their history through a store."""

import io
import json
import shutil
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

import pytest

from core_runtime.errors import BlockedError, IntegrityError, StoreError
from core_runtime.lifecycle import Run, status
from core_runtime.release_format.release import read_head
from core_runtime.releases.ledger import read_ledger
from core_runtime.releases.sharing import publisher
from core_runtime.releases.sharing.archive import unpacked_files
from core_runtime.releases.sharing.cache import pull
from core_runtime.releases.sharing.signed_head import signed
from core_runtime.releases.signer import load_signer
from core_runtime.store.objects import require_conditional_writes
from core_runtime.workspace.settings import check_store_url
from tests.faults import processes
from tests.faults.processes import KILLED, Child, die, striking
from tests.faults.scenario import import_edition, live_edition
from tests.lifecycle.steps import evaluate, promote
from tests.serving.steps import WEIR, core, document, promote_edition
from tests.store.s3_server import in_thread
from tests.targets.steps import configure

REFUSES = {"id": "sill", "prompt": "What is a sill?", "expect": {"contains": ["ledge"]}, "may_refuse": True}


def pushed(team, name="origin"):
    core(workspace := team.clone(name, with_history=True), "push")
    return workspace


def evaluated(team, name, edition):
    import_edition(workspace := team.clone(name, new=True), edition)
    evaluate(workspace)
    return workspace


def hold_case(workspace):
    (workspace.cases / "ours").mkdir(parents=True)
    case = json.dumps(REFUSES) + "\n" + json.dumps({"id": "weir", "prompt": WEIR, "expect": {"contains": ["dam"]}})
    (workspace.cases / "ours" / "cases.jsonl").write_text(case + "\n")


def teach_sill(workspace):
    with (workspace.packs / "knowledge/terms/entries.jsonl").open("a") as entries:
        entries.write('{"id": "sill", "lemma": "sill", "gloss": "a ledge in a lock", "source": "a test"}\n')


def test_fresh_clone_has_the_true_history_and_can_roll_back(team):
    origin = pushed(team)
    promote_edition(origin, 2)
    assert document(team.clone("a"), "status")["number"] == 2
    assert document(team.clone("b"), "releases") == document(origin, "releases")
    assert "pattern 2" in core(team.clone("c"), "ask", WEIR).stdout
    assert "pattern" in core(team.clone("d"), "diff", "1", "2").stdout
    assert document(team.clone("e"), "verify", "--key", str(team.key))["trusted"]
    assert document(team.clone("f"), "rollback")["restores"] == 1
    assert (status(origin).state, live_edition(origin)) == ("rolled_back", 1)
    shutil.rmtree(origin.releases)
    assert (status(origin).alarms, live_edition(origin)) == ((), 1)


def test_loser_of_a_race_is_checked_against_the_winner(team, monkeypatch):
    pushed(team)
    winner, loser, sound = (team.clone(name) for name in ("winner", "loser", "sound"))
    for workspace, edition in ((winner, 2), (loser, 3), (sound, 4)):
        import_edition(workspace, edition)
        hold_case(workspace)
        if workspace is not loser:
            teach_sill(workspace)
        evaluate(workspace)
    rivals, probe = [], publisher.require_conditional_writes

    def overtaken(store):
        probe(store)
        if rivals:
            rivals.pop()()

    monkeypatch.setattr(publisher, "require_conditional_writes", overtaken)
    rivals.append(lambda: promote(winner))
    with pytest.raises(BlockedError, match="sill was correct on live release 2"):
        promote(loser)
    rivals.append(lambda: core(winner, "rollback"))
    assert promote(sound, accept_revert=True).number == 4
    rivals.append(lambda: promote(winner, accept_revert=True))
    with pytest.raises(BlockedError, match="moved the head first"):
        core(sound, "rollback")
    assert [one["action"] for one in document(loser, "releases")] == [
        "promote",
        "promote",
        "rollback",
        *["promote"] * 2,
    ]


def test_promotions_that_race_in_earnest_each_get_an_entry_of_their_own(team):
    clones = [evaluated(team, f"clone {edition}", edition) for edition in (2, 3, 4, 5)]
    outcomes = [child.wait() for child in [Child(processes.core(one, "promote")) for one in clones]]
    assert [code for code, _ in outcomes] == [0] * 4, outcomes
    assert sum("nothing to compare" in said for _, said in outcomes) == 1
    pull(fresh := team.clone("fresh", new=True))
    assert sorted(one.candidate for one in read_ledger(fresh)) == sorted(status(one).candidate for one in clones)


@pytest.mark.slow
def test_kill_at_each_write_of_a_promotion_leaves_a_whole_store(team, tmp_path):
    pushed(team)
    first, ready, seen = team.store.get("HEAD.json").content, evaluated(team, "ready", 2), []
    pull(ready)
    kept, known = shutil.copytree(ready.root, tmp_path / "kept"), set(team.store.keys("releases"))
    for step in count():
        code, said = Child(striking(die, step, processes.core(ready, "promote"))).wait()
        assert code in (0, KILLED), said
        pull(witness := team.clone(f"witness {step}"))
        seen.append(live_edition(witness))
        assert (promote(ready).number, live_edition(ready)) == (2, 2)
        if code == 0:
            break
        team.overwrite("HEAD.json", first)
        for key in set(team.store.keys("releases")) - known:
            team.store.delete(key)
        shutil.rmtree(ready.root)
        shutil.copytree(kept, ready.root)
    assert seen == sorted(seen) and seen.count(1) > 2 and seen.count(2) > 2


@pytest.mark.slow
def test_kill_at_each_write_of_a_fetch_leaves_a_whole_cache(on_folder, tmp_path):
    origin, behind = pushed(on_folder), on_folder.clone("behind")
    pull(behind)
    for edition in (2, 3):
        promote_edition(origin, edition)
    kept, seen = shutil.copytree(behind.releases, tmp_path / "kept"), set()
    for step in count():
        code, said = Child(striking(die, step, lambda: pull(behind))).wait()
        seen.add(live_edition(behind))
        pull(behind)
        assert live_edition(behind) == 3 and code in (0, KILLED), said
        if code == 0:
            break
        shutil.rmtree(behind.releases)
        shutil.copytree(kept, behind.releases)
    assert seen == {1, 3}


def test_outage_fails_clearly_and_promotes_nothing(team):
    origin = pushed(team)
    import_edition(origin, 2)
    evaluate(origin)
    with team.outage():
        with pytest.raises(StoreError, match="cannot be reached"):
            core(origin, "promote")
        assert "cannot be reached" in document(origin, "status", code=1)["alarms"][0]
        cached = core(origin, "ask", WEIR)
        assert "pattern 1" in cached.stdout and "may be out of date" in cached.stderr
    assert (read_head(origin).number, promote(origin).number) == (1, 2)


def test_wrong_credentials_or_bucket_are_never_taken_for_an_empty_store(on_s3, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(StoreError, match="SignatureDoesNotMatch"):
        patch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
        pull(on_s3.clone("a"))
    on_s3.url = "s3://no-such-bucket/core"
    with pytest.raises(StoreError, match="NoSuchBucket"):
        pull(on_s3.clone("b"))


@pytest.mark.parametrize("ignored", ["If-None-Match", "If-Match"])
def test_store_that_ignores_a_condition_is_refused(on_s3, monkeypatch, ignored):
    written = []

    class Careless(BaseHTTPRequestHandler):
        def reply(self, status, code):
            body = f"<Error><Code>{code}</Code></Error>".encode() * (status != 200)
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            self.reply(404, "NoSuchKey")

        def do_PUT(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            written.append(self.path.rpartition("/")[2])
            self.reply(200 if ignored in self.headers else 412, "PreconditionFailed")

    require_conditional_writes(on_s3.store)
    with in_thread(ThreadingHTTPServer(("127.0.0.1", 0), Careless)) as mock:
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{mock.server_port}")
        with pytest.raises(StoreError, match=f"ignores conditional writes .{ignored}"):
            pushed(on_s3)
    assert set(written) == {"probe"}


def test_tampered_release_is_refused_and_can_be_mended_or_left_behind(team):
    origin = pushed(team)
    promote_edition(origin, 2)
    key = team.release_key(read_head(origin).candidate)
    whole = team.store.get(key).content
    with zipfile.ZipFile(repacked := io.BytesIO(), "w") as archive:
        for name, content in unpacked_files(whole, key).items():
            archive.writestr(name, content.replace(b"pattern 2", b"pattern 9"))
    other = team.store.get(team.release_key(read_ledger(origin)[0].candidate)).content
    for at, forged in enumerate((whole.replace(b"pattern 2", b"pattern 9"), repacked.getvalue(), other, whole[:99])):
        team.overwrite(key, forged)
        with pytest.raises(IntegrityError, match="does not verify"):
            core(fresh := team.clone(f"fresh {at}"), "ask", WEIR)
        assert read_head(fresh) is None
    assert document(origin, "push")["written"] == 1 and team.store.get(key).content == whole
    team.store.delete(key)
    assert (document(fresh, "rollback")["restores"], live_edition(fresh)) == (1, 1)


@pytest.mark.parametrize("name", ["../escaped", "/tmp/escaped", "a\\..\\escaped", "packs"])
def test_archive_cannot_name_a_path_outside_its_folder(name):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for member in (name, "packs/one"):
            archive.writestr(member, "x")
    with pytest.raises(IntegrityError, match="names a path"):
        unpacked_files(content.getvalue(), "it")


def test_old_edited_or_missing_head_is_refused_until_it_is_pushed_again(team):
    origin = pushed(team)
    old = team.store.get("HEAD.json").content
    promote_edition(origin, 2)
    cut = json.loads(team.store.get("HEAD.json").content)
    cut["entries"].pop()
    for head, fault in ((old, "older than release 2"), (json.dumps(cut).encode(), "signature"), (b"{", "damaged")):
        team.overwrite("HEAD.json", head)
        with pytest.raises(IntegrityError, match=fault):
            core(origin, "rollback")
        core(origin, "push")
        assert status(origin).alarms == ()
    team.store.delete("HEAD.json")
    assert "core push" in status(origin).alarms[0] and live_edition(origin) == 2


def test_history_must_be_pushed_first_and_never_over_another(team):
    unpushed = team.clone("unpushed", with_history=True)
    with pytest.raises(IntegrityError, match="core push"):
        promote_edition(unpushed, 2)
    assert team.store.get("HEAD.json") is None
    promote(evaluated(team, "another", 3))
    before = team.store.get("HEAD.json")
    with pytest.raises(BlockedError, match="not empty"):
        core(unpushed, "push")
    assert team.store.get("HEAD.json") == before and "another history" in status(unpushed).alarms[0]


def test_only_a_key_that_the_store_trusts_moves_its_head(on_folder, monkeypatch, tmp_path):
    origin = pushed(on_folder)
    promote_edition(origin, 2)
    keyless, pinned, team_key = on_folder.clone("keyless"), on_folder.clone("pinned"), read_ledger(origin)[0].signer
    with (pinned.root / "core.toml").open("a") as settings:
        settings.write(f'[trust]\nkeys = ["{team_key}"]\n')
    before = on_folder.store.get("HEAD.json")
    monkeypatch.delenv("CORE_SIGNING_KEY")
    for workspace in (pinned, keyless):
        with pytest.raises(BlockedError, match="cannot be signed here"):
            core(workspace, "rollback")
    assert document(keyless, "push")["signer"] == team_key
    monkeypatch.setenv("CORE_SIGNING_KEY", str(keyless.keys / "signing.key"))
    with pytest.raises(BlockedError, match=f"the store trusts {team_key}"):
        promote_edition(keyless, 3)
    assert on_folder.store.get("HEAD.json") == before
    on_folder.overwrite("HEAD.json", b"{")
    with pytest.raises(BlockedError, match="the store trusts"):
        core(keyless, "push")
    on_folder.store.delete("HEAD.json")
    with monkeypatch.context() as patch, pytest.raises(BlockedError, match="the store trusts"):
        patch.delenv("CORE_SIGNING_KEY")
        core(keyless, "push")
    on_folder.overwrite("HEAD.json", before.content)
    with (keyless.root / "core.toml").open("a") as settings:
        settings.write(f'[trust]\nkeys = ["{team_key}", "{load_signer(keyless).name}"]\n')
    assert promote(keyless).number == 3


def test_head_that_a_stray_key_signed_is_taken_back_by_the_key_of_the_releases(on_folder, monkeypatch):
    origin = pushed(on_folder)
    with monkeypatch.context() as patch:
        patch.delenv("CORE_SIGNING_KEY")
        on_folder.overwrite("HEAD.json", signed(read_ledger(origin), load_signer(on_folder.clone("keyless"))))
    assert "has signed no release" in status(origin).notices[0]
    assert document(origin, "push")["signer"] == read_ledger(origin)[0].signer and not status(origin).notices


def test_rollback_to_what_another_key_signed_is_followed_by_those_who_trust_only_the_present_key(
    on_folder, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.delenv("CORE_SIGNING_KEY")
        team_key = load_signer(follower := on_folder.clone("follower")).name
    monkeypatch.setenv("CORE_SIGNING_KEY", str(follower.keys / "signing.key"))
    promote_edition(origin := pushed(on_folder), 2)
    core(origin, "rollback")
    with (follower.root / "core.toml").open("a") as settings:
        settings.write(f'[trust]\nkeys = ["{team_key}"]\n')
    assert (status(follower).alarms, live_edition(follower), document(origin, "verify")["passed"]) == ((), 1, True)


def test_clone_that_finds_the_store_empty_promotes_nothing(team):
    pushed(team)
    team.store.delete("HEAD.json")
    import_edition(clone := team.clone("clone"), 2)
    for command in ("run", "promote"):
        with pytest.raises(IntegrityError, match=r"release 1, which assets/released\.txt"):
            evaluate(clone)
            core(clone, command)
    assert team.store.get("HEAD.json") is None and "is mounted" in document(clone, "status", code=1)["alarms"][0]


def test_nightly_failure_and_its_lifting_reach_every_clone(team, monkeypatch):
    origin, other = pushed(team), team.clone("other")
    with Run(origin, "test", scope="nightly") as run:
        run.adopt_live()
        run.block("run", "a new seed found a fault")
    failure = f"nightly run {run.run_id[:8]} failed: a new seed found a fault"
    assert document(other, "status", code=1)["alarms"] == [failure]
    evaluate(other)
    with pytest.raises(BlockedError, match=failure):
        promote(other)
    evaluate(other, "nightly")
    assert [status(one).alarms for one in (origin, other, team.clone("fresh"))] == [()] * 3


def test_approval_and_its_withdrawal_reach_every_clone(team):
    origin = pushed(team)
    clones = origin, team.clone("fresh")
    for workspace in clones:
        (workspace.root / "bot.py").write_text(
            "import os, pathlib\nfrom core_runtime import ChatRuntime\ndef answer(prompt):\n"
            "    return os.environ.get('LIE') or ChatRuntime.open(pathlib.Path(os.environ['PACKS'])).respond(prompt)\n"
        )
        configure(workspace, kind="python", function="bot:answer", min_correct=0.1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PACKS", str(team.origin))
        core(origin, "test", "--target", "bot")
        core(origin, "promote", "--target", "bot")
        core(clones[1], "status", "--target", "bot")
        patch.setenv("LIE", "Yes.")
        core(clones[1], "test", "--target", "bot", code=1)
    assert document(origin, "status", "--target", "bot", code=1)["state"] == "withdrawn"


def test_store_is_no_part_of_the_candidate_and_a_first_promotion_says_that_it_is_one(on_folder):
    clone = on_folder.clone("clone", new=True)
    evaluate(clone)
    assert "nothing to compare" in core(clone, "promote").stdout
    assert (
        read_head(clone).candidate
        == json.loads((on_folder.origin / "assets/releases/HEAD.json").read_text())["candidate"]
    )
    assert "setting" not in core(clone, "diff").stdout
    import_edition(clone, 2)
    evaluate(clone)
    assert "nothing to compare" not in core(clone, "promote").stdout


@pytest.mark.parametrize("url", ["", "bucket", "https://s3.example/b", "s3://", "file://share", "s3://k:s@bucket/p"])
def test_mistaken_url_names_the_fix(url):
    with pytest.raises(ValueError, match="AWS_"):
        check_store_url(url)
