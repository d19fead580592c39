"""The shape of the code location."""

import re
from pathlib import Path

import dagster as dg

from core_runtime.evaluation.lanes import LANES
from core_runtime.packs.families import FAMILIES
from core_runtime.ratification.gates import gates_of

EVERY_LANE = {f"{name}_lane" for name in LANES} | {"custom_lanes"}
PACKS = {f"{family}/{one.null_pack}" for family, one in FAMILIES.items() if one.null_pack}
PACKS |= {f"register/{name}_v1" for name in ("convivial", "formal", "terse")}
GRAPH = {
    **{f"{family}_sources": ("sources", set()) for family in FAMILIES},
    **{f"source/{pack}_source": (f"{pack.partition('/')[0]}_packs", set()) for pack in PACKS},
    **{pack: (f"{pack.partition('/')[0]}_packs", {f"source/{pack}_source"}) for pack in PACKS},
    "case_sources": ("cases_and_policy", set()),
    "settings": ("cases_and_policy", set()),
    **{f"ratified_{family}": ("ratification", {f"{family}_sources"}) for family in FAMILIES},
    "candidate": ("candidate", {"case_sources", "settings", *PACKS, *(f"ratified_{family}" for family in FAMILIES)}),
    **dict.fromkeys(EVERY_LANE, ("evaluation", {"candidate"})),
    "ratifications": ("warehouse", {"candidate"}),
    "gate_results": ("warehouse", {"candidate"}),
    "conflicts": ("warehouse", {"candidate"}),
    "case_results": ("warehouse", EVERY_LANE),
    "invariant_results": ("warehouse", EVERY_LANE),
    "band_summaries": ("warehouse", {"case_results"}),
    "lane_summaries": ("warehouse", {"case_results"}),
    "quality_trend": ("trends", {"case_results"}),
    "compacted_tables": ("warehouse", set()),
    "live_comparison": ("release", {"lane_summaries", "invariant_results"}),
    "live_release": ("release", {"lane_summaries", "invariant_results", "live_comparison"}),
}


def test_asset_graph_matches_its_snapshot(load_definitions):
    definitions = load_definitions()
    dg.Definitions.validate_loadable(definitions)
    specs = definitions.resolve_all_asset_specs()
    found = {
        spec.key.to_user_string(): (spec.group_name, {dep.asset_key.to_user_string() for dep in spec.deps})
        for spec in specs
    }
    assert found == GRAPH
    assert all(spec.description for spec in specs)


def test_every_gate_and_invariant_has_a_blocking_check(load_definitions):
    checks = [spec for asset in load_definitions().assets for spec in getattr(asset, "check_specs", ())]
    assert {(spec.asset_key.to_user_string(), spec.name) for spec in checks} == {
        *((f"ratified_{name}", gate.name) for name, family in FAMILIES.items() for gate in gates_of(family)),
        *((f"{name}_lane", invariant.name) for name, lane in LANES.items() for invariant in lane.invariants),
        *((lane, "cases_pass") for lane in EVERY_LANE),
        *((pack, "ratified") for pack in PACKS),
        ("live_comparison", "no_regression"),
    }
    assert all(spec.blocking and spec.description for spec in checks)


def test_schedule_follows_its_settings_and_automation_starts_running(small, load_definitions):
    (small.root / "core.toml").write_text('[schedule]\ntime = "03:05"\ntimezone = "Asia/Tokyo"\n')
    definitions = load_definitions()
    [schedule] = definitions.schedules
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("5 3 * * *", "Asia/Tokyo")
    assert [each.default_status.value for each in (schedule, *definitions.sensors)] == ["RUNNING"] * 8


def test_only_two_files_reach_into_dagster():
    private = re.compile(r"^\s*(from|import) dagster[._]|^from dagster import|\bdg\._|\.event_log_storage\b", re.M)
    found = [path.name for path in Path(__file__).parents[2].glob("core_*/**/*.py") if private.search(path.read_text())]
    assert sorted(found) == ["internals.py", "storage.py"]


def test_code_location_loads_despite_malformed_files(small, load_definitions):
    (small.root / "core.toml").write_text("[schedule\n")
    (small.packs / "register" / "terse_v1.json").write_text("{")
    definitions = load_definitions()
    dg.Definitions.validate_loadable(definitions)
    assert "core.toml:1" in definitions.schedules[0].description
