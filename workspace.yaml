# The Dagster code location. It serves the workspace named by CORE_WORKSPACE, or else the one that Dagster starts in.
load_from:
  - python_module:
      module_name: core_pipelines.definitions
      location_name: core
