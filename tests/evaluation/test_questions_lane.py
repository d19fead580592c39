"""The packs' labels are played in the lane, the diff, the report and the warehouse."""

from collections import Counter

import pytest
from fastapi.testclient import TestClient

from core_pipelines.server.app import create_app
from core_runtime.errors import EncoderError
from core_runtime.evaluation.ways import ways_of
from core_runtime.importing import import_glossary
from core_runtime.serving.service import Service
from tests.builders import label
from tests.evaluation.contexts import context_of, run_whole
from tests.help_desk import ANSWERS, LABELS, help_desk, write_encoder, write_faq, write_sheet
from tests.lifecycle.steps import release, select, slim
from tests.serving.steps import core, document, rewrite, rows

pytestmark = pytest.mark.slow

OTHERS = [label("Annual leave", "leave"), label("where did my plastic go", "card")]


def played(labels):
    result, _ = run_whole("questions", context_of(help_desk(labels).pack, scope="full"))
    return result, Counter(ways_of(result))


def test_each_label_is_counted_one_way():
    result, ways = played([*LABELS, *OTHERS])
    assert result.status == "passed" and ways == Counter(exact=1, matched=80, missed=1, declined=20)
    assert played([*LABELS[:10], *OTHERS])[1] == Counter(exact=1, offered=8, missed=1, declined=2)


def test_wrong_match_within_the_licence_is_counted_and_a_wrong_exact_answer_fails():
    result, ways = played([*LABELS, label("my card is lost or stolen", "leave")])
    assert (result.status, ways["wrong"], result.tally.wrong) == ("passed", 1, 1)
    result, ways = played([*LABELS, label("Annual leave", "card")])
    assert (result.status, ways["wrong"]) == ("failed", 1) and "answers it exactly" in result.reasons[0]


def test_lane_does_not_apply_without_labels():
    assert played([])[0].status == "not_applicable"


@pytest.fixture
def desk(bare_workspace, tmp_path, monkeypatch):
    """A live help desk with a licence and an encoder."""
    monkeypatch.delenv("CORE_ENCODER", raising=False)
    options = {"labels": write_sheet(tmp_path / "labels.csv", LABELS), "encoder": str(write_encoder(tmp_path / "m"))}
    import_glossary(bare_workspace, write_faq(tmp_path / "faq.csv"), "desk", max_wrong=0.1, **options)
    release(slim(bare_workspace, monkeypatch))
    return bare_workspace


def test_ways_reach_sql_the_diff_and_the_report(desk, tmp_path):
    bands = select(desk, "select distinct band from case_results where lane = 'questions'")
    assert bands == [("matched",)]
    assert document(desk, "diff")["labels"] == {"moved": [], "ways": {}}
    import_glossary(desk, write_faq(tmp_path / "faq.csv", card=ANSWERS["leave"], leave=ANSWERS["card"]), "desk")
    assert "40 questions now go to another passage" in core(desk, "diff").stdout
    core(desk, "report", "--out", str(tmp_path / "report.html"))
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Wrong rate against coverage for desk" in page and "<b>card</b> and <b>leave</b>" in page


def test_search_and_offers_on_the_command_line_and_over_http(desk):
    found = document(desk, "search", "computer", "--limit", "1")["results"]
    assert [one["id"] for one in found] == ["desk:laptop"]
    with TestClient(create_app(Service(desk)), base_url="http://127.0.0.1:8000") as client:
        assert client.get("/search", params={"q": "computer", "limit": 1}).json()["results"] == found
        assert client.get("/search", params={"q": "computer", "limit": 0}).status_code == 422


def test_replay_says_when_an_encoder_ranked_a_mismatch(desk):
    service = Service(desk, include_content=True)
    for prompt in ("Annual leave", "my computer is broken"):
        service.turn(prompt)
    assert document(desk, "replay")["matched"] == 2
    rewrite(desk, [row | {"trace_hash": "0" * 64} for row in rows(desk)])
    assert "An encoder ranked 1 mismatched turn." in core(desk, "replay", code=1).stdout


def test_server_does_not_start_without_its_encoder(desk, tmp_path, monkeypatch):
    monkeypatch.setenv("CORE_ENCODER", str(tmp_path / "nowhere"))
    with pytest.raises(EncoderError, match="file is missing"):
        Service(desk)
