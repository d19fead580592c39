"""Dagster's daemon as `core ui` runs it: it looks at the sensors more often, and has a warm process for runs."""

from dagster._daemon import sensor
from dagster._daemon.cli import main

from core_pipelines.orchestration.instance.launcher import warm_up

if __name__ == "__main__":
    # Dagster has no setting for this. At its five seconds, a save would wait longer for two ticks than for its runs.
    sensor.MIN_INTERVAL_LOOP_TIME = 0.5  # type: ignore[assignment]
    warm_up()
    main()
