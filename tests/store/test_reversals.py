"""Clones of one git repository that share a store, and what none of them may undo unawares."""

import json
import re
import shutil
import subprocess
from itertools import count

import pytest

from core_runtime import ChatRuntime
from core_runtime.errors import BlockedError
from core_runtime.lifecycle import Run, status
from core_runtime.releases.rows import goes_back
from core_runtime.releases.sharing.cache import pull
from core_runtime.workspace.paths import Workspace
from tests.faults.scenario import lifecycle
from tests.serving.steps import core
from tests.targets.steps import configure

PAGE = (
    "# Expenses\n\n## Meals\n\nThe allowance is 40 euros. Keep each receipt.\n\n## Taxis\n\nTaxis are paid after 9.\n"
)


def git(root, *arguments):
    identity = "-c", "user.name=t", "-c", "user.email=t@example.org"
    return subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def edit(workspace, old, new):
    page = workspace.root / "handbook/expenses.md"
    assert old in page.read_text()
    page.write_text(page.read_text().replace(old, new))


def run(workspace):
    with Run(workspace, "test") as importing:
        importing.import_sources()
    lifecycle(workspace)


def commit(workspace, *paths):
    git(workspace.root, "add", *paths or ["--all"])
    git(workspace.root, "commit", "--quiet", "--message", "An edit")
    return git(workspace.root, "rev-parse", "HEAD").strip()


def allowance(workspace):
    pull(workspace)
    return int(re.search(r"is (\d+) euros", ChatRuntime.open(workspace.root).respond("Meals"))[1])


@pytest.fixture
def author(on_folder):
    core(workspace := on_folder.clone("author", with_history=True), "push")
    (workspace.root / "handbook").mkdir()
    (workspace.root / "handbook/expenses.md").write_text(PAGE)
    core(workspace, "import", str(workspace.root / "handbook"), "--id", "handbook", "--as", "documents")
    run(workspace)
    git(workspace.root, "init", "--quiet")
    commit(workspace)
    return workspace


@pytest.fixture
def clone(author, tmp_path):
    names = count()

    def made(*options, at=None):
        git(tmp_path, "clone", "--quiet", *options, author.root.as_uri(), name := f"clone {next(names)}")
        if at:
            git(tmp_path / name, "checkout", "--quiet", at)
        return Workspace.at(tmp_path / name)

    return made


@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize(("old", "new"), [("after 9", "after 10"), ("each receipt", "all receipts")])
def test_clone_that_has_not_pulled_is_stopped_before_the_head_moves(author, clone, old, new, has_git):
    behind = clone()
    if not has_git:
        shutil.rmtree(behind.root / ".git")
    edit(author, "40", "55")
    run(author)
    edit(behind, old, new)
    with pytest.raises(BlockedError, match=r"undoes release 3.*meals in knowledge/handbook/passages\.jsonl\. Bring"):
        run(behind)
    assert (allowance(author), status(behind).state) == (55, "blocked")
    assert "--accept-revert" in core(behind, "run", code=1).stdout
    core(behind, "run", "--accept-revert")
    assert allowance(author) == 40


def test_clone_that_has_not_pulled_does_not_write_over_the_same_row_or_drop_a_case(author, clone):
    behind = clone()
    edit(author, "40", "55")
    (author.cases / "ours").mkdir(parents=True)
    case = {"id": "meals", "prompt": "Meals", "expect": {"contains": ["euros"]}}
    (author.cases / "ours/cases.jsonl").write_text(json.dumps(case))
    run(author)
    edit(behind, "40", "45")
    with pytest.raises(BlockedError, match=r"meals in cases/ours/cases\.jsonl and .*meals in knowledge"):
        run(behind)


@pytest.mark.parametrize("committed", [["handbook"], ["handbook", "packs"]])
def test_ci_takes_a_deliberate_revert_and_no_old_job(author, clone, committed):
    commits = []
    for old, new, depth in (("40", "55", ()), ("55", "40", ("--depth=1",)), ("40", "55", ())):
        edit(author, old, new)
        core(author, "import", "--all")
        commits.append(commit(author, *committed))
        run(clone(*depth))
        assert allowance(author) == int(new)
    with pytest.raises(BlockedError, match="It undoes release 5"):
        run(clone(at=commits[1]))


def test_revert_of_a_release_that_was_committed_later_goes_through(author, clone):
    edit(author, "40", "55")
    run(author)
    before_revert = commit(author)
    git(author.root, "revert", "--no-edit", "HEAD")
    run(clone())
    assert allowance(author) == 40
    edit(behind := clone(at=before_revert), "after 9", "after 10")
    with pytest.raises(BlockedError, match="undoes release 4"):
        run(behind)


def test_author_takes_back_their_own_edit(author):
    for old, new in (("40", "55"), ("55", "40")):
        edit(author, old, new)
        run(author)
    assert allowance(author) == 40


def test_what_was_rolled_back_stays_back_until_it_is_mended(author, clone):
    edit(author, "40", "55")
    run(author)
    commit(author)
    core(author, "rollback")
    edit(author, "after 9", "after 10")
    for workspace in (author, clone()):
        with pytest.raises(BlockedError, match="It brings back what was rolled back in entry 4"):
            run(workspace)
    for old, new in (("55", "50"), ("50", "55")):
        edit(author, old, new)
        run(author)
        assert allowance(author) == int(new)


def test_target_is_not_asked_in_a_clone_that_lacks_the_history(author, clone):
    settings = author.root / "core.toml"
    settings.write_text(settings.read_text().partition("\n[store]")[0])
    (author.root / "bot.py").write_text("def answer(prompt):\n    return 'I do not know.'\n")
    configure(author, kind="python", function="bot:answer")
    commit(author)
    run(fresh := clone())
    for command in ("test", "promote"):
        with pytest.raises(BlockedError, match=r"lacks that history|no full run"):
            core(fresh, command, "--target", "bot")
    core(author, "test", "--target", "bot", "--prompts", str(asked := author.root / "asked.jsonl"))
    assert "weir" in asked.read_text()


@pytest.mark.parametrize(
    ("live", "coming", "earlier", "expected"),
    [
        ("pay 55 a day", "pay 40 a week", "pay 40 a day", True),
        ("pay 55 a day", "pay 55 a week", "pay 40 a day", False),
        ("pay 55", None, None, True),
        ("pay 55", None, "pay 40", False),
        (None, "pay 40", "pay 40", True),
        ("pay 55", "pay 60", None, False),
    ],
)
def test_row_goes_back_if_any_of_its_earlier_words_do(live, coming, earlier, expected):
    assert goes_back(live, coming, earlier) is expected
