import json

import pytest

pytestmark = pytest.mark.slow

COGNITION = "select lane, correct, wrong from lane_summaries where lane = 'cognition'"


def test_run_and_status_agree_on_what_is_live(live):
    status = json.loads(live("status", "--json").stdout)
    assert status == {
        "live": status["candidate"],
        "number": 1,
        "candidate": status["live"],
        "state": "live",
        "stale": [],
        "alarms": [],
        "notices": [],
        "blockers": [],
        "changed": [],
        "targets": [],
    }
    assert live.first_run.stdout.endswith(f"Promoted: release {status['live'][:12]} is live.\n")


def test_edit_is_served_only_once_it_is_promoted(copy):
    copy.edit("packs/knowledge/water/entries.jsonl", "holds back", "impounds")
    run = json.loads(copy("run", "--no-promote", "--json").stdout)
    assert (run["passed"], run["promoted"]) == (True, False)
    assert copy("status").stdout.endswith("changed    knowledge/water\nReady for `core promote`.\n")
    assert "holds back" in copy("ask", "What is a dam?").stdout
    assert json.loads(copy("promote", "--json").stdout) == {"live": run["candidate"], "number": 2, "promoted": True}
    assert "impounds" in copy("ask", "What is a dam?").stdout


def test_query_may_start_with_a_comment(live):
    assert live("sql", f"-- the glossary's lane\n{COGNITION}", "--csv").stdout == "lane,correct,wrong\ncognition,3,0\n"


def test_nan_and_dates_are_written_as_json_strings(live):
    shown = live("sql", "select ['nan'::double] as a, map {date '2020-01-02': 1.5} as b", "--json").stdout
    assert json.loads(shown) == [{"a": ["nan"], "b": {"2020-01-02": 1.5}}]


def test_wide_result_stays_readable_on_a_narrow_screen(live):
    lines = live("sql", "--saved", "lane_trends", COLUMNS="80").stdout.splitlines()
    assert ["lane", "orthogonality"] in [line.split() for line in lines]
