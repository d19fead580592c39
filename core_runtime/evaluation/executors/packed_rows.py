"""Case results as compressed Arrow bytes, to be kept or sent before it is known whose run they will belong to."""

from collections.abc import Iterator

import pyarrow as pa

from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.warehouse.store import BATCH_ROWS
from core_runtime.warehouse.tables import CASE_RESULTS

_SCHEMA = pa.schema([CASE_RESULTS.schema.field(name) for name in CaseResult._fields])


class Packer:
    """Holds at most one batch of rows uncompressed."""

    def __init__(self) -> None:
        self._rows: list[CaseResult] = []
        self._sink = pa.BufferOutputStream()
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        self._writer = pa.ipc.new_stream(self._sink, _SCHEMA, options=options)

    def add(self, row: CaseResult) -> None:
        self._rows.append(row)
        if len(self._rows) == BATCH_ROWS:
            self._flush()

    def packed(self) -> bytes:
        self._flush()
        self._writer.close()
        return bytes(self._sink.getvalue())

    def _flush(self) -> None:
        if self._rows:
            self._writer.write_batch(pa.record_batch(list(zip(*self._rows, strict=True)), schema=_SCHEMA))
            self._rows.clear()


def unpacked(rows: bytes) -> Iterator[pa.RecordBatch]:
    yield from pa.ipc.open_stream(rows, options=pa.ipc.IpcReadOptions(use_threads=False))
