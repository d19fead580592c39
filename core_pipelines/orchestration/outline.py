"""What the Dagster definitions are built from: the names of a workspace's packs, lanes and checks, and its schedule."""

import re

from pydantic import BaseModel

from core_runtime.errors import CoreError, InputError
from core_runtime.evaluation.registry import Registry
from core_runtime.lifecycle.input_digests import plugin_digests
from core_runtime.packs.canonical import digest
from core_runtime.packs.families import FAMILIES, KNOWLEDGE
from core_runtime.packs.loader import scan_packs, visible
from core_runtime.packs.seals import load_report, report_path
from core_runtime.release_format.library_digest import library_digest
from core_runtime.targets.outside.settings import target_tables
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.settings import Schedule
from core_runtime.workspace.validation import PACK_ID

Descriptions = dict[str, str]


class LaneOutline(BaseModel):
    description: str
    invariants: Descriptions


class Outline(BaseModel):
    """Plain data, so that a run's process can be given the outline that the run was planned from.

    `packs` gives, by family and id, the packs that each refers to. `fault` is a mistake in `core.toml` or a plug-in.
    `followed` is the knowledge packs that follow a source. `key` is `outline_key` as it was when this was made.
    """

    key: str
    packs: dict[str, dict[str, list[str]]]
    gates: dict[str, Descriptions]
    lanes: dict[str, LaneOutline]
    schedule: Schedule
    fault: str = ""
    followed: list[str] = []
    targets: list[str] = []


def outline_of(workspace: Workspace, registry: Registry | None = None) -> Outline:
    """No mistake in the workspace makes this raise: the definitions must load, so that the sensors see it mended."""
    key, schedule, fault = outline_key(workspace), Schedule(), ""
    try:
        schedule = workspace.settings().schedule
        registry = registry or Registry.of(workspace)
    except InputError as error:
        registry, fault = Registry(), str(error)
    written = _lane_folders(workspace)
    lanes = (registry.lane(name, written) for name in registry.lane_names(written))
    return Outline(
        key=key,
        packs=_packs(workspace),
        gates={name: {gate.name: gate.description for gate in registry.gates(one)} for name, one in FAMILIES.items()},
        lanes={
            lane.name: LaneOutline(
                description=lane.description, invariants={one.name: one.description for one in lane.invariants}
            )
            for lane in lanes
        },
        schedule=schedule,
        fault=fault,
        followed=list(workspace.followed_packs()),
        targets=target_names(workspace),
    )


def outline_key(workspace: Workspace) -> str:
    """Changes whenever the definitions must be loaded again. It runs no plug-in."""
    try:
        settings = workspace.settings().model_dump(mode="json", include={"schedule", "plugins"})
    except InputError as error:
        settings = {"fault": str(error)}
    names = [_packs(workspace), list(workspace.followed_packs()), _lane_folders(workspace), target_names(workspace)]
    return digest([names, settings, plugin_digests(workspace), library_digest()])


def _packs(workspace: Workspace) -> dict[str, dict[str, list[str]]]:
    found = {
        name: {one: list[str]() for one in scan_packs(workspace.packs, family)[0]} for name, family in FAMILIES.items()
    }
    knowledge = found[KNOWLEDGE.name]
    for pack_id, refers_to in knowledge.items():
        try:
            report = load_report(report_path(workspace.ratified / KNOWLEDGE.name / pack_id), KNOWLEDGE)
        except CoreError:
            continue  # What it refers to is known once a run has ratified it.
        refers_to += [other for other in report.depends_on if other in knowledge]
    return found


def target_names(workspace: Workspace) -> list[str]:
    try:
        return [name for name in target_tables(workspace) if re.fullmatch(PACK_ID, name)]
    except InputError:
        return []  # The outline's `fault` reports a file that cannot be read, and `--target` any other mistake.


def _lane_folders(workspace: Workspace) -> list[str]:
    folders = (path for path in visible(workspace.cases) if re.fullmatch(PACK_ID, path.name))
    return [path.name for path in folders if visible(path)]
