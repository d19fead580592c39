import json
import os
import pty
import subprocess
from dataclasses import fields

import pytest

from core_runtime import ChatResponse

pytestmark = pytest.mark.slow

DAM = "A dam is a barrier that holds back water. pack-grounded (water)."


def test_answer_goes_to_stdout_and_its_source_to_stderr(live):
    done = live("ask", "What is a dam?")
    assert done.stdout == DAM + "\n"
    assert done.stderr.startswith("Source: water.csv")


def test_json_has_every_field_and_a_refusal_exits_0(live):
    response = json.loads(live("ask", "What is a flurb?", "--json").stdout)
    assert list(response) == [field.name for field in fields(ChatResponse)]
    assert response["refusal_reason"] == "unknown_term"


def test_mount_flags_choose_the_packs(live):
    flags = ("--register", "terse_v1", "--style", "en_technical_v1", "--identity", "precision_first_v1")
    shown = live("ask", "What is a dam?", *flags, "--explain").stdout
    assert shown.startswith("By “dam” we mean ")
    assert "pack-grounded" not in shown
    assert "1.000 under precision_first_v1" in shown


def test_unknown_pack_exits_2_with_a_suggestion(live):
    assert "Did you mean 'terse_v1'?" in live("ask", "What is a dam?", "--register", "terse", code=2).stderr


def test_ask_and_chat_take_an_output_language(outside, workspace):
    flags = ("--draft", "--lens", "grc_logos_v1", "--output-language", "grc")
    asked = outside("-C", "starter", "ask", "Is wisdom a virtue?", *flags).stdout
    assert "Yes. ἡ σοφία ἀρετή ἐστιν. Wisdom is a virtue." in asked
    assert outside("-C", "starter", "chat", *flags, stdin=b"Is wisdom a virtue?\n").stdout == asked
    assert "'grc'" in outside("-C", "starter", "ask", "Why?", "--output-language", "el", code=2).stderr


def test_no_live_release_says_what_to_run_and_a_draft_says_what_it_is(outside, workspace):
    assert "Run `core run`" in outside("-C", "starter", "ask", "What is light?", code=2).stderr
    shown = outside("-C", "starter", "ask", "What is φωτός?", "--draft", "--lens", "grc_logos_v1", LC_ALL="C").stdout
    assert "[draft: these packs are not ratified]" in shown
    assert "φωτός is a form of the Koine Greek word φῶς" in shown


def test_prompt_may_start_with_a_dash(live):
    assert json.loads(live("ask", "-40 degrees", "--json").stdout)["refusal"]["text"] == "-40 degrees"


def test_asking_an_edited_release_exits_1(copy):
    (entries,) = copy.folder.glob("assets/releases/*/packs/knowledge/water/entries.jsonl")
    entries.chmod(0o644)
    copy.edit(entries, "holds back", "lets through")
    done = copy("ask", "What is a dam?", code=1)
    assert done.stdout == ""
    assert "the sealed pack was edited" in done.stderr


def test_piped_chat_survives_blank_lines_and_bad_bytes(live):
    lines = live("chat", stdin=b"\n\xff\xfe\nWhat is a dam?\n/quit\nWhat is a weir?\n").stdout.splitlines()
    assert lines[1:] == [DAM]


def test_chat_on_a_terminal_prompts_and_ends_on_ctrl_d(live):
    terminal, line = pty.openpty()
    with live.start("chat", stdin=line, stdout=line, stderr=subprocess.DEVNULL) as chat:
        os.close(line)
        try:
            shown = b""
            for prompts, typed in enumerate((b"What is a dam?\n", b"\x04"), start=1):
                while shown.count(b"> ") < prompts:
                    shown += os.read(terminal, 4096)
                os.write(terminal, typed)
            assert chat.wait() == 0
        finally:
            os.close(terminal)
    assert DAM.encode() in shown
