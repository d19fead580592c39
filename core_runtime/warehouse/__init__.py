"""The warehouse: immutable Parquet tables behind a DuckDB catalog."""
