import json
import os
import subprocess

import pytest


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["stats"], "status"),
        (["ask", "--regster", "terse_v1", "What is a dam?"], "--register"),
        (["test", "--suite", "smok"], "Did you mean 'smoke'?"),
        (["eval", ""], "Give a lane or a case file"),
        (["-C", "nowhere", "status"], "core init DIR"),
    ],
    ids=["command", "option", "suite", "lane", "workspace"],
)
def test_usage_error_is_reported_in_json_and_on_stderr(live, arguments, advice):
    done = live(*arguments, "--json", code=2)
    assert advice in json.loads(done.stdout)["error"]
    assert advice in done.stderr


def test_workspace_is_found_from_a_folder_inside_it(copy):
    copy.folder /= "packs/register"
    assert copy("ask", "Is a weir a dam?").stdout.startswith("Yes.")


@pytest.mark.parametrize(
    "arguments", [["ask", "What is a dam?", "--json"], ["demo", "register-tour"]], ids=["end", "early"]
)
def test_closed_pipe_exits_141_quietly(live, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with live.start(*arguments, stdout=writer, stderr=subprocess.PIPE) as command:
        os.close(writer)
        assert (command.stderr.read(), command.wait()) == (b"", 141)


def test_init_overwrites_nothing(outside):
    mine = outside.folder / "w" / "workspace.yaml"
    mine.parent.mkdir()
    mine.write_text("mine")
    assert "workspace.yaml is in the way" in outside("init", "w", code=2).stderr
    assert list(mine.parent.iterdir()) == [mine]
    assert mine.read_text() == "mine"
