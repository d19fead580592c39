"""`core test --watch`, as a process that is left running while files are saved."""

import json
import queue
import shutil
import signal
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest

from core_runtime.workspace.lock import locked
from core_runtime.workspace.paths import Workspace
from tests.builders import ROOT

pytestmark = pytest.mark.slow

ENTRIES = "packs/knowledge/water/entries.jsonl"
PATIENCE = 300
GATE = """\
import pathlib
import time

from core_runtime.extend import gate


@gate("knowledge")
def house_rule(pack):
    signals = pathlib.Path({signals!r})
    (signals / "entered").touch()
    while (signals / "hold").is_dir():
        time.sleep(0.01)
    return None
"""


class Watching:
    def __init__(self, process):
        self.process, self._lines = process, queue.Queue()
        threading.Thread(target=lambda: [*map(self._lines.put, process.stdout), self._lines.put("")]).start()

    def line(self):
        return self._lines.get(timeout=PATIENCE)

    def verdict(self):
        lines = [self.line()]
        while not lines[-1].startswith("Suite "):
            assert lines[-1], "".join(lines)
            lines.append(self.line())
        return "".join(lines)

    def document(self):
        return json.loads(self.line())


@contextmanager
def watching(core, *arguments, stderr=subprocess.STDOUT):
    with core.start("test", "--watch", *arguments, stdout=subprocess.PIPE, stderr=stderr, text=True) as process:
        try:
            yield Watching(process)
        finally:
            process.kill()


def save(core, name, old, new):
    """In one step, so that one save gives one verdict."""
    path = core.folder / name
    text = path.read_text()
    assert old in text
    (scratch := path.with_name(".saving")).write_text(text.replace(old, new))
    scratch.replace(path)


def held_in_a_gate(core, tmp_path):
    """Add a plug-in whose gate waits. Returns one function to wait for a run to reach it, and one to let it go."""
    (hold := tmp_path / "signals" / "hold").mkdir(parents=True)
    (core.folder / "house.py").write_text(GATE.format(signals=str(hold.parent)))
    with (core.folder / "core.toml").open("a") as settings:
        settings.write('\n[plugins]\nmodules = ["house"]\n')

    def reached(watch):
        while not hold.with_name("entered").exists():
            assert watch.process.poll() is None, watch.line()
            time.sleep(0.01)

    return reached, hold.rmdir


def test_each_save_gets_a_verdict_that_is_evidence(copy):
    with watching(copy, "--json", stderr=subprocess.DEVNULL) as watch:
        first = watch.document()
        save(copy, ENTRIES, "A low dam", "A short dam")
        edited = watch.document()
        save(copy, ENTRIES, '"A short dam', "A short dam")
        broken = watch.document()
        save(copy, ENTRIES, "A short dam", '"A low dam')
        restored = watch.document()
        assert [one["passed"] for one in (first, edited, broken, restored)] == [True, True, False, True]
        assert "entries.jsonl" in broken["error"]
        assert first["candidate"] == restored["candidate"] != edited["candidate"]
        save(copy, ENTRIES, "A low dam", "A small dam")
        assert watch.document()["passed"]
        copy("promote")
        assert "small dam" in copy("ask", "What is a weir?").stdout
        watch.process.send_signal(signal.SIGINT)
        assert watch.process.wait(PATIENCE) == 130


def test_save_to_a_source_is_seen_and_so_is_its_import(copy):
    (copy.folder / "locks.csv").write_text("term,definition\nlock,A chamber in a canal.\n")
    copy("import", "locks.csv", "--id", "locks")
    with watching(copy, "--suite", "packs") as watch:
        assert "stale" not in watch.verdict()
        save(copy, "locks.csv", "A chamber", "A basin")
        assert "knowledge/locks is stale" in watch.verdict()
        copy("import", "--all")
        assert "stale" not in watch.verdict()


def test_malformed_settings_and_cases_are_reported_and_watching_goes_on(copy):
    report, cases = copy.folder / "report.xml", copy.folder / "packs/cases/mine"
    with watching(copy, "--suite", "teaching", "--junit", report.name) as watch:
        assert watch.verdict().endswith("Suite teaching passed.\n")
        save(copy, "core.toml", "[mount]", "[mount")
        said = watch.verdict()
        assert "core.toml" in said
        assert said.endswith("Suite teaching failed.\n")
        assert "<failure" in report.read_text()
        save(copy, "core.toml", "[mount", "[mount]")
        assert watch.verdict().endswith("Suite teaching passed.\n")
        assert "<failure" not in report.read_text()
        (made := copy.folder / "mine").mkdir()
        (made / "cases.jsonl").write_text("{nonsense}\n")
        cases.parent.mkdir(exist_ok=True)
        made.rename(cases)
        assert "cases.jsonl:1" in watch.verdict()
        with locked(Workspace.at(copy.folder)):
            assert watch.process.poll() is None


def test_saves_in_mid_run_and_to_plug_ins_are_seen(copy, tmp_path):
    reached, release = held_in_a_gate(copy, tmp_path)
    with watching(copy, "--suite", "packs") as watch:
        reached(watch)
        save(copy, "house.py", "return None", 'return "against the rules"')
        release()
        assert watch.verdict().endswith("Suite packs passed.\n")
        assert "against the rules" in watch.verdict()


def test_change_to_the_library_in_mid_run_stops_it_with_no_verdict(copy, tmp_path):
    library = shutil.copytree(ROOT / "core_runtime", tmp_path / "library" / "core_runtime")
    copy.environment["PYTHONPATH"] = f"{library.parent}:{ROOT}"
    reached, release = held_in_a_gate(copy, tmp_path)
    with watching(copy) as watch:
        reached(watch)
        with (library / "limits.py").open("a") as source:
            source.write("# Edited.\n")
        release()
        assert "CORE's own code has changed" in watch.line()
        assert (watch.process.wait(PATIENCE), watch.line()) == (2, "")
    assert "true" in copy("sql", "select arg_max(passed is null, started_at) from runs", "--json").stdout
