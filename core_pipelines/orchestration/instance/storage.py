"""Dagster's SQLite storage with its connections kept open, and one correction to what a blocked run leaves in it.

Dagster opens and closes the database for every statement, which is most of the cost of a short run. The files are the
same, so its own classes can open them too. This leans on Dagster's internals, whose minor version is pinned.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import dagster as dg
import sqlalchemy
from dagster._core.event_api import EventHandlerFn
from dagster._core.storage.event_log import SqlEventLogStorage, SqliteEventLogStorage
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable, SqlEventLogStorageTable
from dagster._core.storage.runs import SqliteRunStorage
from dagster._core.storage.schedules import SqliteScheduleStorage
from dagster._core.storage.sqlite_storage import DagsterSqliteStorage
from dagster._serdes import ConfigurableClassData

_BUSY_SECONDS = 30
_OPEN_DATABASES = 8


class _Engines:
    """A pool of connections for each of the databases that were used last. Each run has a database of its own."""

    def __init__(self) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}

    def get(self, url: str) -> sqlalchemy.Engine:
        engine = self._engines.pop(url, None) or self._create(url)
        self._engines[url] = engine
        for old in list(self._engines)[:-_OPEN_DATABASES]:
            self.close(old)
        return engine

    def close(self, url: str | None = None) -> None:
        for one in [url] if url else list(self._engines):
            if engine := self._engines.pop(one, None):
                engine.dispose()

    @staticmethod
    def _create(url: str) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(url, connect_args={"timeout": _BUSY_SECONDS}, max_overflow=-1)
        # With a write-ahead log, this survives a killed process. Loss of power may cost the last events.
        sqlalchemy.event.listen(engine, "connect", lambda database, _: database.execute("pragma synchronous = normal"))
        return engine


class _Pooled:
    _conn_string: str

    @cached_property
    def engines(self) -> _Engines:
        return _Engines()

    @contextmanager
    def connect(self) -> Iterator[sqlalchemy.Connection]:
        with self.engines.get(self._conn_string).begin() as connection:
            yield connection

    def dispose(self) -> None:
        self.engines.close()


class _RunStorage(_Pooled, SqliteRunStorage):
    pass


class _ScheduleStorage(_Pooled, SqliteScheduleStorage):
    pass


class _EventLogStorage(SqliteEventLogStorage):
    def __init__(self, base_dir: str) -> None:
        self.engines = _Engines()
        # Dagster's own watcher waits for a change to the database file, which comes only when a connection closes.
        self._watcher = SqlPollingEventWatcher(self)
        super().__init__(base_dir)

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        with self._db_lock:
            engine = self.engines.get(self.conn_string_for_shard(shard))
            if shard not in self._initialized_dbs:
                self._initdb(engine)
                self._initialized_dbs.add(shard)
            with engine.begin() as connection:
                yield connection

    def watch(self, run_id: str, cursor: str | None, callback: EventHandlerFn) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: EventHandlerFn) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def delete_events(self, run_id: str) -> None:
        """Dagster would leave the run's emptied database at its full size."""
        super().delete_events(run_id)
        with self._db_lock:
            self.engines.close(self.conn_string_for_shard(run_id))
            self._initialized_dbs.discard(run_id)
            for suffix in ("", "-wal", "-shm"):
                Path(self.path_for_shard(run_id) + suffix).unlink(missing_ok=True)

    def dispose(self) -> None:
        self._watcher.close()
        self.engines.close()


class PooledSqliteStorage(DagsterSqliteStorage):
    def __init__(self, base_dir: str, inst_data: ConfigurableClassData | None = None) -> None:
        self.base_dir, self._inst_data = base_dir, inst_data
        self._run_storage = _RunStorage.from_local(f"{base_dir}/history")
        self._event_log_storage = _EventLogStorage(f"{base_dir}/history/runs")
        self._schedule_storage = _ScheduleStorage.from_local(f"{base_dir}/schedules")
        super(DagsterSqliteStorage, self).__init__()  # type: ignore[no-untyped-call]

    @classmethod
    def from_config_value(
        cls, inst_data: ConfigurableClassData, config_value: Mapping[str, Any]
    ) -> "PooledSqliteStorage":
        return cls(config_value["base_dir"], inst_data)


def forget_unreached(instance: dg.DagsterInstance, run_id: str, failed_steps: Collection[str]) -> None:
    """Take back the plan for the checks and assets that a stopped run never reached, outside its `failed_steps`.

    Dagster shows whatever a failed run planned and did not make as having failed, although it was never run.
    """
    storage = instance.event_log_storage
    if not isinstance(storage, SqlEventLogStorage):
        return
    checks, events = AssetCheckExecutionsTable.c, SqlEventLogStorageTable.c
    made = sqlalchemy.select(events.asset_key).where(
        events.run_id == run_id, events.dagster_event_type == dg.DagsterEventType.ASSET_MATERIALIZATION.value
    )
    with storage.index_connection() as connection:
        unreached = (
            events.run_id == run_id,
            events.dagster_event_type == dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED.value,
            events.step_key.not_in(list(failed_steps)),
            events.asset_key.not_in(connection.scalars(made).all()),
        )
        connection.execute(SqlEventLogStorageTable.delete().where(*unreached))
        connection.execute(
            AssetCheckExecutionsTable.delete().where(checks.run_id == run_id, checks.execution_status == "PLANNED")
        )
