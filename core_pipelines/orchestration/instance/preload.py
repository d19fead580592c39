"""What a run needs before it reads the workspace. The process that runs are forked from imports this."""

import core_pipelines.orchestration.instance.launcher
import core_pipelines.orchestration.resources
import core_pipelines.orchestration.sensors  # noqa: F401
from core_runtime.ratification.probes import baseline
from core_runtime.release_format.library_digest import running_library

running_library()
baseline()
