import json
import re
import unicodedata

import pytest

from core_runtime import CoreError, KnowledgePackError, RegisterPackError
from core_runtime.packs.families import KNOWLEDGE, REGISTER, RHETORICAL_STYLE
from core_runtime.packs.loader import load_pack
from core_runtime.packs.pack_set import PackSet
from core_runtime.workspace.settings import load_settings
from tests.builders import RIVERS, runtime

PLAIN = '{\n"pack_id": "plain",\n"version": 1,\n"display_name": "Café // 1"\n}'
COMMENTED_STYLE = """{
  // For lab reports.
  "provenance": "the style guide, third edition",
  "pack_id": "en_academic_v1", "version": 1,
  "forbidden_moves": ["bare_assertion"],  // "X is Y." alone will not do
  "required_moves_per_claim": [  // a comment may open a list,
    "evidence",                  // follow a comma,
    "warrant"                    // or close one: {even with braces}
  ],
  "permitted_frames": ["warrant", "concession", "hedge", "definitional_move"],
  "default_unstyled": false,
  "issued_at": "2026-11-03T09:30:00Z"
}"""


@pytest.fixture
def load(tmp_path):
    def loaded(content):
        path = tmp_path / "plain.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_pack(path, REGISTER)

    return loaded


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n\t"),
        unicodedata.normalize("NFD", PLAIN),
        json.dumps(json.loads(PLAIN), sort_keys=True),
        f"/* a note */ {PLAIN} // another",
        PLAIN.replace("pack_id", "register_id"),
        PLAIN.replace("{", '{"$schema": "x", "mastery_report_sha256": "y",'),
    ],
)
def test_digest_is_the_same_however_the_file_was_saved(load, content):
    assert load(content).digest == load(PLAIN).digest != load(PLAIN.replace("Café", "Cafe")).digest


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN.replace("display_name", "display_nam"), "4: unknown key 'display_nam'. Did you mean 'display_name'?"),
        (PLAIN.replace("display_name", "version"), "4: the key 'version' is repeated. Keep one"),
        (PLAIN.replace("1,", "1"), "4: not valid JSON at column 1 (Expecting ',' delimiter). Add the missing comma"),
        (PLAIN.replace('"plain"', '"other"'), "2: pack_id is 'other' but the pack is stored as 'plain'."),
        (PLAIN.replace('"version": 1,', ""), "1: 'version' is missing. Add it."),
        (
            PLAIN.replace("\n}", ',\n"realizer_overrides": {\n"drop_articles": "yes"}}'),
            "6: 'realizer_overrides.drop_articles' cannot be 'yes'. Write true or false",
        ),
        (PLAIN.encode("cp1252"), "4: this is not UTF-8 text. Save the file as UTF-8."),
        ("", "1: the file is empty. Restore its content"),
        ("[" * 5000, "1: nested past the limit of 64 levels."),
    ],
    ids=lambda value: repr(value)[-40:],
)
def test_mistake_is_reported_with_file_line_and_fix(load, content, message):
    with pytest.raises(RegisterPackError, match=re.escape(f"plain.json:{message}")):
        load(content)


def test_bad_row_is_reported_with_a_line_number_that_counts_blanks(tmp_path):
    folder = tmp_path / "terms"
    folder.mkdir()
    (folder / "manifest.json").write_text('{"pack_id": "terms", "version": 1}')
    (folder / "entries.jsonl").write_text('{"id": "a", "lemma": "a"}\n\n// note\n{"id": "b", "lema": "b"}\n')
    with pytest.raises(KnowledgePackError, match=r"entries\.jsonl:4: unknown key 'lema'. Did you mean 'lemma'"):
        load_pack(folder, KNOWLEDGE)


def test_style_with_comments_loads_and_answers(tmp_path):
    folder = tmp_path / "en_academic_v1"
    folder.mkdir()
    (folder / "manifest.json").write_text('{"pack_id": "en_academic_v1", "version": 1}')
    (folder / "rhetorical_style.json").write_text(COMMENTED_STYLE)
    answer = runtime(RIVERS, load_pack(folder, RHETORICAL_STYLE)).respond("What is a weir?")
    assert answer.startswith("By “weir” we mean a low dam built across a river. The evidence is “A handbook”")


def test_misspelt_family_folder_is_rejected_with_a_suggestion(tmp_path):
    (tmp_path / "registers").mkdir()
    with pytest.raises(CoreError, match="Did you mean 'register'"):
        PackSet.from_sources(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '[mount]\nregister_pack = "terse_v1"',
            "2: unknown key 'mount.register_pack'. Did you mean 'register_pack_id'",
        ),
        ('[schedule]\n\ntimezone = "Mars/Olympus"', "3: schedule.timezone: 'Mars/Olympus' is not a time zone."),
        ("[promotion]\ncoverage_floor = 0", "2: 'promotion.coverage_floor' cannot be 0."),
        ("[promotion]\nmode = manual", "2: not valid TOML"),
    ],
)
def test_bad_setting_is_reported_with_its_line(tmp_path, text, message):
    (tmp_path / "core.toml").write_text(text)
    with pytest.raises(CoreError, match=re.escape(f"core.toml:{message}")):
        load_settings(tmp_path / "core.toml")


@pytest.mark.parametrize("rows", [[{"id": "a", "lemma": "a"}], {"id": "a", "lemma": "a"}])
def test_rows_saved_as_ordinary_json_are_told_to_use_one_line_each(tmp_path, rows):
    folder = tmp_path / "terms"
    folder.mkdir()
    (folder / "manifest.json").write_text('{"pack_id": "terms", "version": 1}')
    (folder / "entries.jsonl").write_text(json.dumps(rows, indent=2))
    with pytest.raises(KnowledgePackError, match=r"entries\.jsonl:1: not a whole row. Write each object on one line"):
        load_pack(folder, KNOWLEDGE)
