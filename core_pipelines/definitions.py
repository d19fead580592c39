"""The code location that `workspace.yaml` loads."""

import os
from pathlib import Path

from core_pipelines.orchestration.definitions import build_definitions
from core_runtime.workspace.paths import Workspace

named = os.environ.get("CORE_WORKSPACE")
defs = build_definitions(Workspace.at(Path(named)) if named else Workspace.above(Path.cwd()))
