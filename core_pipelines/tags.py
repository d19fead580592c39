"""The tags that CORE puts on Dagster's runs."""

SCOPE = "core/scope"
TRIGGER = "core/trigger"
# The digest of the working files when the run started.
INPUTS = "core/inputs"
# The candidate that the run formed.
CANDIDATE = "core/candidate"
# The only candidate that the run may promote.
EXPECTED = "core/expected"

SENSOR = "dagster/sensor_name"
SCHEDULE = "dagster/schedule_name"
