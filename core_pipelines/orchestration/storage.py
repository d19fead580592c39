"""Dagster's SQLite event log with its connections kept open. The files are the same, so its own class opens them too.

Dagster opens and closes the database for every statement. With its own class, `core run` after one edit to the starter
workspace spent 6.8 CPU seconds in the log. With this one it spent 1.6, on the same 1,317 transactions.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher

_BUSY_SECONDS = 30
# Each run has a database of its own, so only those that were used last stay open.
_OPEN_DATABASES = 8


class PooledEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        # Dagster's own watcher waits for a change to the database file, which comes only when a connection closes.
        self._watcher = SqlPollingEventWatcher(self)
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "PooledEventLog":
        return cls(config_value["base_dir"], inst_data)

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock:
            engine = self._engines.pop(shard) if shard in self._engines else _engine(self.conn_string_for_shard(shard))
            self._engines[shard] = engine
            for old in list(self._engines)[:-_OPEN_DATABASES]:
                self._engines.pop(old).dispose()
            if shard not in self._initialized_dbs:
                self._initdb(engine)
                self._initialized_dbs.add(shard)
            with engine.begin() as connection:
                yield connection

    def watch(self, run_id: str, cursor: str | None, callback: Any) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Any) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def delete_events(self, run_id: str) -> None:
        """When a whole run is deleted, Dagster would leave its emptied database at full size."""
        super().delete_events(run_id)
        with self._db_lock:
            self._engines.pop(run_id).dispose()
            self._initialized_dbs.discard(run_id)
            for suffix in ("", "-wal", "-shm"):
                Path(self.path_for_shard(run_id) + suffix).unlink(missing_ok=True)

    def dispose(self) -> None:
        self._watcher.close()
        while self._engines:
            self._engines.popitem()[1].dispose()


def _engine(url: str) -> sqlalchemy.Engine:
    engine = sqlalchemy.create_engine(url, connect_args={"timeout": _BUSY_SECONDS}, max_overflow=-1)
    # With a write-ahead log, this survives a killed process. Loss of power may cost the last events.
    sqlalchemy.event.listen(engine, "connect", lambda database, _: database.execute("pragma synchronous = normal"))
    return engine
