"""All that uses Dagster. Users load it as `core_pipelines.definitions`."""
