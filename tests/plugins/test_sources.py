"""A plug-in's source is part of the candidate and reaches workers, and its results are never reused."""

import shutil

import pytest

from core_runtime.errors import BlockedError
from core_runtime.evaluation.executors.cluster import executor_for
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.input_digests import inputs_digest
from core_runtime.lifecycle.steps import run_live_nightly, take_steps
from core_runtime.releases.candidate import form_candidate
from tests.lifecycle.steps import evaluate, promote, ratify, release
from tests.plugins.steps import IMPORTS, name_plugins, plug_in, write_cases

USES_FILES = """
from pathlib import Path

@invariant("house")
def is_short(case, answer):
    from house_limits import MOST
    banned = (Path(__file__).parent / "banned.txt").read_text()
    return "bad" if len(answer.text) > MOST or banned in answer.text else None
"""
CLOSES_OVER = """
import os

def limit(most):
    def is_short(*arguments):
        return "too long" if most < 10 else None
    return is_short

{}(limit(int(os.environ["MOST"])))
"""


@pytest.fixture
def with_files(small):
    plug_in(small, USES_FILES, files=["banned.txt"])
    (small.root / "house_limits.py").write_text("MOST = 900\n")
    (small.root / "banned.txt").write_text("zzz")
    write_cases(small, "house", {"contains": ["dam"]})
    return small


@pytest.mark.parametrize(("name", "text"), [("house_limits.py", "MOST = 9  \n"), ("banned.txt", "dam")])
def test_edit_to_what_a_plugin_uses_voids_its_evidence(with_files, name, text):
    first, watched = evaluate(with_files), inputs_digest(with_files)
    (with_files.root / name).write_text(text)
    assert inputs_digest(with_files) != watched
    with pytest.raises(BlockedError, match="no full result"):
        promote(with_files)
    second = evaluate(with_files)
    assert (first.passed, second.passed, first.digest == second.digest) == (True, False, False)
    assert {lane.lane: bool(lane.reused) for lane in second.lanes} == {
        "cognition": True,
        "deductive_logic": True,
        "house": False,
    }


def test_unrelated_script_and_line_ends_leave_the_candidate(with_files):
    first = evaluate(with_files).digest
    (with_files.root / "deploy.py").write_text("print('unrelated')")
    (with_files.root / "house_limits.py").write_bytes(b"MOST = 900\r\n")
    assert form_candidate(with_files).digest == first


@pytest.mark.parametrize("kind", ['gate("knowledge")', 'invariant("house")', "scorer"])
def test_only_what_no_plugin_checks_is_reused(small, monkeypatch, kind):
    plug_in(small, CLOSES_OVER.format(kind))
    write_cases(small, "house", {"scorers": {"is_short": None}} if kind == "scorer" else {"contains": ["dam"]})
    verdicts = []
    for most in ("900", "900", "5"):
        monkeypatch.setenv("MOST", most)
        with Run(small, "test") as run:
            take_steps(run, last="lanes")
        parts = (*run.ratifications, *(part for lane in run.lanes for part in lane.parts))
        verdicts.append((run.passed, {one.why for one in parts}))
    assert verdicts[1] == (True, {None, "a plug-in's check is never reused"})
    assert not verdicts[2][0]


def test_report_made_without_a_gate_does_not_vouch_for_the_pack(small):
    evaluate(small)
    plug_in(small, "@gate('knowledge')\ndef never(pack):\n    return 'no'\n")
    with pytest.raises(BlockedError, match="ratified under another version of the plug-ins"):
        form_candidate(small)


@pytest.mark.parametrize("marker", ["__init__.py", None])
@pytest.mark.parametrize("installed", [False, True])
def test_package_is_found_in_the_workspace_or_installed(small, tmp_path, monkeypatch, installed, marker):
    folder = (tmp_path / "site" if installed else small.root) / "acme_checks"
    folder.mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    if marker:
        (folder / marker).write_text("")
    (folder / "words.py").write_text("REASON = 'not today'")
    (folder / "rules.py").write_text(
        IMPORTS + "from .words import REASON\ninvariant('cognition', name='no')(lambda *_: REASON)"
    )
    name_plugins(small, modules=["acme_checks.rules"])
    assert "not today" in evaluate(small).reasons[0]
    assert "acme_checks/words.py" in form_candidate(small).contents.plugins


def test_workers_run_the_candidates_copy(with_files):
    (with_files.root / "banned.txt").write_text("dam")
    with Run(with_files, "test", executor=executor_for(1, None)) as run:
        take_steps(run, last="candidate")
        for name in ("house_rules.py", "house_limits.py", "banned.txt"):
            (with_files.root / name).unlink()
        [found] = run.lane("house").invariants
    assert (found.status, found.counterexample) == ("failed", "c0 ('What is a weir?'): bad")


def test_live_release_is_checked_each_night_by_its_own_plugins(with_files):
    release(with_files)
    shutil.rmtree(with_files.cases)
    plug_in(with_files, "invariant('cognition', name='never')(lambda *_: 'no')")
    night = run_live_nightly(with_files, "test")
    assert night.passed
    assert [one.invariant for lane in night.lanes for one in lane.invariants] == ["is_short"]


@pytest.mark.parametrize(
    "source",
    [
        "def banned():\n    return (Path(__file__).parent / 'banned.txt').read_text()",
        "WORD = (Path(__file__).parent / 'banned.txt').read_text()\n@cache\ndef banned():\n    return WORD",
        "class Base:\n    word = os.environ['WORD']\n"
        "class B(Base):\n    def __call__(self):\n        return self.word\nbanned = B()",
        "def banned():\n    return os.environ['WORD']",
    ],
    ids=["an unlisted file", "read at import", "an inherited attribute", "fetched as it runs"],
)
def test_change_to_what_a_check_reads_is_never_missed(small, monkeypatch, source):
    gate = "gate('knowledge', name='words')(lambda pack: 'bad' if banned() == 'dam' else None)"
    plug_in(small, f"import os\nfrom functools import cache\nfrom pathlib import Path\n{source}\n{gate}")
    verdicts = []
    for word in ("zzz", "zzz", "dam"):
        (small.root / "banned.txt").write_text(word)
        monkeypatch.setenv("WORD", word)
        verdicts.append(ratify(small).passed)
    assert verdicts == [True, True, False]
