"""The manual says what the code does."""

import re
import shlex
from dataclasses import fields
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from core_pipelines.cli import app
from core_pipelines.scaffold import init_workspace
from core_runtime import ChatResponse, ChatRuntime, RuntimeConfig
from core_runtime.assistant.conversation.arms import ARMS
from core_runtime.assistant.reading.refusal import RefusalReason
from core_runtime.evaluation.lanes import SUITES
from core_runtime.packs.families import FAMILIES
from core_runtime.workspace.settings import Settings
from tests.generated import with_precedence

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
README, PACKS, RUNTIME, COMMANDS = (
    (ROOT / name).read_text(encoding="utf-8")
    for name in ("README.md", "docs/packs.md", "docs/runtime.md", "docs/commands.md")
)
EXAMPLES = {name: text for text, name in re.findall(r"^```\w+\n((?://|#) (\S+)\n.*?)^```", PACKS, re.S | re.M)}


def core(root, *arguments):
    result = CliRunner().invoke(app, ["-C", str(root), *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def released(root):
    core(root, "test")
    core(root, "promote")
    return root


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    root = init_workspace(tmp_path_factory.mktemp("examples"), bare=True).root
    for name, text in EXAMPLES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return released(root)


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    return released(init_workspace(tmp_path_factory.mktemp("starter") / "my-workspace", bare=False).root)


def table(name):
    """The rows of the table between a pair of marker comments in runtime.md."""
    lines = re.search(rf"<!-- {name} -->\n(.*)<!-- /{name} -->", RUNTIME, re.S)[1].splitlines()
    return [tuple(cell.strip(" `") for cell in line.strip("|").split("|")) for line in lines[2:]]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)


def unmentioned(names, page):
    return [name for name in names if f"`{name}`" not in page]


def keys_of(model):
    schema = model.model_json_schema()
    return [key for part in (schema, *schema.get("$defs", {}).values()) for key in part.get("properties", ())]


def assert_transcripts_hold(page, root):
    asked = re.findall(r"^\$ \S*core (ask .*)\n(.*\n)", page, re.M)
    assert asked
    assert [(command, core(root, *shlex.split(command))) for command, _ in asked] == asked


def test_every_family_has_a_worked_example_that_ratifies(examples):
    packs = {Path(*Path(name).parts[1:3]) for name in EXAMPLES if name.startswith("packs/") and "/cases/" not in name}
    assert {pack.parts[0] for pack in packs} == set(FAMILIES)
    assert [pack for pack in packs if not (examples / "assets/ratified" / pack).exists()] == []


def test_worked_examples_quote_the_real_answers(examples):
    assert_transcripts_hold(PACKS, examples)


def test_reasoning_page_quotes_the_real_answers(starter):
    assert_transcripts_hold((ROOT / "docs/reasoning.md").read_text(encoding="utf-8"), starter)


def test_python_example_runs(starter, monkeypatch):
    monkeypatch.chdir(starter.parent)
    exec(re.search(r"```python\n(.*?)```", RUNTIME, re.S)[1], {})


def test_every_example_question_is_answered_with_its_listed_intent(starter):
    runtime = ChatRuntime.open(starter)
    for intent, prompts, _ in table("questions"):
        for prompt in re.findall(r'"(.*?)"', prompts):
            response = runtime.new_conversation().chat(prompt)
            assert (response.intent, response.refusal_reason) == (intent, None), prompt


def test_register_table_quotes_the_real_answers(starter):
    for register, surface in table("registers"):
        assert ChatRuntime.open(starter, RuntimeConfig(register_pack_id=register)).respond("What is light?") == surface


def test_language_table_quotes_the_real_answers(starter):
    for language, prompt, opening in table("languages"):
        config = RuntimeConfig(anchor_lens_id=f"{language}_logos_v1", output_language=language)
        assert ChatRuntime.open(starter, config).respond(prompt).startswith(opening)


def test_precedence_table_matches_the_code():
    assert with_precedence(RUNTIME) == RUNTIME, "Run `make generated`."
    assert [arm for arm, _ in table("precedence")] == [*ARMS, "match"]


def test_every_pack_field_and_setting_is_documented():
    models = [model for family in FAMILIES.values() for model in (family.model, *family.row_files.values())]
    assert unmentioned([key for model in models for key in keys_of(model)], PACKS) == []
    assert [key for key in keys_of(Settings) if key not in EXAMPLES["core.toml"]] == []


def test_every_response_field_option_and_refusal_code_is_documented():
    names = [field.name for kind in (ChatResponse, RuntimeConfig) for field in fields(kind)]
    assert unmentioned([*names, *RefusalReason], RUNTIME) == []


def test_every_command_flag_and_suite_is_documented():
    commands = get_command(app).commands
    actions = commands["review"].commands
    assert [name for name in actions if not re.search(rf"`review (\w+\\\|)?{name}\b", COMMANDS)] == []
    flags = {
        flag
        for command in (*commands.values(), *actions.values())
        for one in command.params
        for flag in one.opts
        if flag[0] == "-"
    }
    assert flags - set(re.findall(r"--?[a-z][\w-]*", COMMANDS)) == set()
    assert commands.keys() - set(re.findall(r"^\| `(\w+)", COMMANDS, re.M)) == set()
    assert unmentioned(SUITES, COMMANDS) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_local_link_resolves(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], link


def test_readme_links_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README] == []
