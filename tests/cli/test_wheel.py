import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FOLDERS = ("core_runtime", "core_pipelines", "packs", "warehouse/queries")
FILES = ("pyproject.toml", "README.md", ".gitignore", "core.toml", "workspace.yaml")
IGNORED = ("core_runtime/__pycache__/a.pyc", "packs/.mypy_cache/a", "packs/register/.core/a", "warehouse/core.duckdb")


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The unpacked wheel of a checkout that has been worked in."""
    checkout, site = tmp_path_factory.mktemp("checkout"), tmp_path_factory.mktemp("site")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, checkout / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(ROOT / name, checkout)
    for name in IGNORED:
        (checkout / name).parent.mkdir(exist_ok=True)
        (checkout / name).write_text("ignored")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "--target", "wheel"], cwd=checkout, check=True)
    (wheel,) = checkout.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    return site


def test_wheel_ships_no_ignored_file(installed):
    assert [name for name, content in files_in(installed).items() if content == b"ignored"] == []


def test_wheel_ships_every_word_table(installed):
    words = "core_runtime/assistant/english/words"
    assert files_in(installed / words) == files_in(ROOT / words) != {}


def test_wheel_ships_every_workbench_file(installed):
    static = "core_pipelines/workbench/static"
    assert files_in(installed / static) == files_in(ROOT / static) != {}


def test_wheel_makes_the_same_workspace_as_the_checkout(installed, outside, workspace):
    # With `python -m`, the current folder is searched before the checkout.
    outside.folder = installed
    outside("init", str(workspace.root.parent / "shipped"), PYTHONDONTWRITEBYTECODE="1")
    assert files_in(installed / "core_pipelines/starter/packs") == files_in(ROOT / "packs")
    assert files_in(workspace.root.parent / "shipped") == files_in(workspace.root)


def test_extending_example_blocks_a_promotion_from_the_wheel(installed, outside, tmp_path):
    page = (ROOT / "docs/extending.md").read_text(encoding="utf-8").partition("\n## The three kinds")[0]
    root, outside.folder = tmp_path / "team", installed

    def core(*arguments, **options):
        return outside("-C", str(root), *arguments, **options)

    outside("init", str(root), "--bare")
    (root / "glossary.csv").write_text("term,definition\nweir,A low dam across a river.\n")
    core("import", str(root / "glossary.csv"), "--id", "my_glossary")
    for text, name in re.findall(r"^```\w+\n((?://|#) (\S+)\n.*?)^```", page, re.S | re.M):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        with (root / name).open("a") as file:
            file.write(text)
    core("run", code=1)
    assert "has_a_licence" in core("sql", re.search(r'core sql "(.*)"', page)[1], "--csv").stdout
    assert not (root / "assets/releases/HEAD.json").exists()
