"""The asset graph: sources, ratified packs, the candidate, lanes, warehouse tables and the live release."""

from core_pipelines.assets.lanes import LANE_ASSETS
from core_pipelines.assets.packs import RATIFIED_ASSETS, candidate, sources
from core_pipelines.assets.release import live_release
from core_pipelines.assets.warehouse import compacted_tables, warehouse_tables

ASSETS = [sources, *RATIFIED_ASSETS, candidate, *LANE_ASSETS, warehouse_tables, compacted_tables, live_release]
