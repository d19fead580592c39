"""A release that contradicts itself is blocked until the conflict is mended or dismissed."""

import json
import shutil

import pytest

PAGE = "# Equipment\n\n## Home office allowance\n\nThe home office allowance is $200 a year.\n"
ADDED = "# Working from home\n\nThe home office allowance is $350 a year.\n"


def add(core, pack_id, text):
    (core.folder / pack_id).mkdir()
    (core.folder / pack_id / "page.md").write_text(text)
    core("import", pack_id, "--id", pack_id, "--as", "documents")


def listed(core, code):
    return json.loads(core("conflicts", "--json", code=code).stdout)


@pytest.fixture
def torn(copy):
    add(copy, "old", PAGE)
    add(copy, "new", ADDED)
    return copy


@pytest.mark.slow
def test_conflict_blocks_until_it_is_dismissed_and_again_after_an_edit(torn):
    [conflict] = listed(torn, 1)["conflicts"]
    assert conflict["blocks"]
    assert [side["source"] for side in conflict["sides"]] == ["new/page.md", "old/page.md#home-office-allowance"]
    for command in ("conflicts", "test"):
        said = torn(command, code=1).stdout
        assert "[[$200]]" in said and "[[$350]]" in said
    torn("promote", code=1)
    assert "[[$350]]" in torn("diff", "--check", code=1).stdout
    assert "[[$350]]" in torn("sql", "select first_text from conflicts where blocks").stdout
    torn("report", "--out", "report.html")
    assert "<mark>$350</mark>" in (torn.folder / "report.html").read_text()

    assert "needs a reason" in torn("conflicts", "--dismiss", conflict["id"], code=2).stderr
    assert "not the id" in torn("conflicts", "--dismiss", "0000", "--reason", "x", code=2).stderr
    torn("conflicts", "--dismiss", conflict["id"], "--reason", "The second is for new hires.")
    found = listed(torn, 0)
    assert (found["conflicts"], found["dismissed"][0]["reason"]) == ([], "The second is for new hires.")
    torn.edit("new/page.md", "a year.\n", "a year.\n\nAsk for a chair.\n")
    torn("run")

    torn.edit("old/page.md", "$200", "$250")
    assert "[[$250]]" in torn("run", code=1).stdout
    torn.edit("old/page.md", "$250", "$350")
    torn("import", "--all")
    assert listed(torn, 0) == {"conflicts": [], "dismissed": [], "stale": []}


def test_seals_that_were_made_apart_promote_no_conflict(copy, tmp_path):
    add(copy, "old", PAGE)
    copy("ratify")
    for folder in ("packs/knowledge/old", "assets/ratified/knowledge/old"):
        shutil.move(copy.folder / folder, tmp_path / folder.replace("/", "_"))
    add(copy, "new", ADDED)
    copy("ratify")
    for folder in ("packs/knowledge/old", "assets/ratified/knowledge/old"):
        shutil.move(tmp_path / folder.replace("/", "_"), copy.folder / folder)
    refused = copy("promote", code=1)
    assert "[[$350]]" in refused.stdout + refused.stderr
