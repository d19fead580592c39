"""The shape of the code location."""

import dagster as dg

from core_runtime.evaluation.lanes import LANES
from core_runtime.packs.families import FAMILIES
from core_runtime.ratification.gates import gates_of

EVERY_LANE = {f"{name}_lane" for name in LANES} | {"custom_lanes"}
GRAPH = {
    **{f"{family}_sources": ("sources", set()) for family in FAMILIES},
    "case_sources": ("cases_and_policy", set()),
    "settings": ("cases_and_policy", set()),
    **{f"ratified_{family}": ("ratification", {f"{family}_sources"}) for family in FAMILIES},
    "candidate": ("candidate", {"case_sources", "settings", *(f"ratified_{family}" for family in FAMILIES)}),
    **dict.fromkeys(EVERY_LANE, ("evaluation", {"candidate"})),
    "ratifications": ("warehouse", {"candidate"}),
    "gate_results": ("warehouse", {"candidate"}),
    "case_results": ("warehouse", EVERY_LANE),
    "invariant_results": ("warehouse", EVERY_LANE),
    "band_summaries": ("warehouse", {"case_results"}),
    "lane_summaries": ("warehouse", {"case_results"}),
    "compacted_tables": ("warehouse", set()),
    "live_release": ("release", {"lane_summaries", "invariant_results"}),
}


def test_asset_graph_matches_its_snapshot(load_definitions):
    definitions = load_definitions()
    dg.Definitions.validate_loadable(definitions)
    specs = definitions.resolve_all_asset_specs()
    found = {spec.key.path[-1]: (spec.group_name, {dep.asset_key.path[-1] for dep in spec.deps}) for spec in specs}
    assert found == GRAPH
    assert all(spec.description for spec in specs)


def test_every_gate_and_invariant_has_a_blocking_check(load_definitions):
    checks = [spec for asset in load_definitions().assets for spec in asset.check_specs]
    assert {(spec.asset_key.path[-1], spec.name) for spec in checks} == {
        *((f"ratified_{name}", gate.name) for name, family in FAMILIES.items() for gate in gates_of(family)),
        *((f"{name}_lane", invariant.name) for name, lane in LANES.items() for invariant in lane.invariants),
        *((lane, "cases_pass") for lane in EVERY_LANE),
    }
    assert all(spec.blocking and spec.description for spec in checks)


def test_schedule_follows_its_settings_and_automation_starts_running(small, load_definitions):
    (small.root / "core.toml").write_text('[schedule]\ntime = "03:05"\ntimezone = "Asia/Tokyo"\n')
    definitions = load_definitions()
    [schedule] = definitions.schedules
    assert (schedule.cron_schedule, schedule.execution_timezone) == ("5 3 * * *", "Asia/Tokyo")
    assert [each.default_status.value for each in (schedule, *definitions.sensors)] == ["RUNNING"] * 5


def test_code_location_loads_despite_malformed_files(small, load_definitions):
    (small.root / "core.toml").write_text("[schedule\n")
    (small.packs / "register" / "terse_v1.json").write_text("{")
    definitions = load_definitions()
    dg.Definitions.validate_loadable(definitions)
    assert "core.toml:1" in definitions.schedules[0].description
