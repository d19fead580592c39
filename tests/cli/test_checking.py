import json
from xml.etree import ElementTree

import pytest
from rich.cells import cell_len

pytestmark = pytest.mark.slow

TERSE = "packs/register/terse_v1.json"


def stored(core):
    return {path: path.read_bytes() for path in (core.folder / "assets").rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("name", "old", "new", "place", "fix"),
    [
        (TERSE, "compress_gloss", "compres_gloss", "terse_v1.json:11: ", "Did you mean 'compress_gloss'?"),
        ("packs/knowledge/water/entries.jsonl", '"weir"', "weir", "entries.jsonl:2: ", "quot"),
        ("packs/cases/refusal/refusals.jsonl", '"prompt"', '"promt"', "refusals.jsonl:1: ", "Did you mean 'prompt'?"),
        ("core.toml", 'mode = "automatic"', 'mode = "auto"', "core.toml:15: ", "'automatic' or 'manual'"),
    ],
    ids=["pack", "row", "case", "settings"],
)
def test_malformed_file_is_reported_with_its_line_and_leaves_assets_intact(copy, name, old, new, place, fix):
    before = stored(copy)
    copy.edit(name, old, new)
    error = json.loads(copy("test", "--json", "--junit", "report.xml", code=2).stdout)["error"]
    assert place in error
    assert fix in error
    assert stored(copy) == before
    assert len(ElementTree.parse(copy.folder / "report.xml").findall(".//failure")) == 1


def test_failed_gate_is_named_and_exits_1(copy):
    copy.edit(TERSE, '"openings": []', '"openings": ["Yes,"]')
    shown = copy("ratify", code=1).stdout
    assert "FAIL register/terse_v1\n       no_marker_affirms_or_denies" in shown


def test_failed_invariant_reaches_junit_and_the_tour_and_blocks_promotion(copy):
    copy.edit(TERSE, ": true", ": false")
    assert copy("test", "--suite", "smoke", "-q", "--junit", "r.xml", code=1).stdout.endswith("Suite smoke failed.\n")
    failed = {case.get("name") for case in ElementTree.parse(copy.folder / "r.xml").findall(".//failure/..")}
    assert "invariant_terse_substantively_distinct_from_neutral" in failed
    assert json.loads(copy("demo", "register-tour", "--json", code=1).stdout)["passed"] is False
    assert "cannot go live" in copy("promote", code=1).stderr


def test_eval_counts_refusals_apart_from_correct_and_wrong(copy):
    rows = "id,prompt,verdict\na,Is a weir a dam?,entailed\nb,Is a weir a dam?,refuted\nc,Is a flurb a dam?,entailed\n"
    (copy.folder / "cases.csv").write_text(rows)
    result = json.loads(copy("eval", "--cases", "cases.csv", "--json", code=1).stdout)
    assert [result[outcome] for outcome in ("correct", "refused", "wrong", "error")] == [1, 1, 1, 0]
    assert [case["case_id"] for case in result["failures"]] == ["b", "c"]


@pytest.mark.parametrize("tour", ["register", "identity", "anchor-lens", "orthogonality"])
def test_tour_passes_and_fits_80_columns(live, workspace, tour):
    root = workspace.root if tour == "anchor-lens" else live.folder
    lines = live("-C", str(root), "demo", f"{tour}-tour", COLUMNS="80").stdout.splitlines()
    assert lines[-1] == "No claim failed."
    # A claim's name is one word, which cannot be wrapped.
    assert max(cell_len(line) for line in lines if not line.startswith(("  ok ", "  n/a "))) == 80
