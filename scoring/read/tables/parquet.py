"""Parquet files, which need the extra `parquet`."""

from collections.abc import Iterator
from typing import Any

from scoring.read.tables.columns import Header, Wanted
from scoring.read.tables.table import BATCH_ROWS, Batch, Table
from scoring.read.text import limits
from scoring.read.text.source import Source


def find_in_parquet(source: Source, wanted: Wanted) -> Table:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise source.error(
            "this is a Parquet file, which needs the extra parquet. "
            'Install it with pip install "tagpool[parquet]", or save the table as CSV.'
        ) from None
    damage = (ArrowException, OSError, ValueError, OverflowError)
    damaged = source.error("the Parquet file is cut off or damaged. Save or copy it again.")
    try:
        with parquet.ParquetFile(source.seekable()) as file:
            names, cells = file.schema_arrow.names, file.metadata.num_rows * len(file.schema)
    except damage:
        raise damaged from None
    if cells > limits.PARQUET_CELLS:
        raise source.error(
            f"it has more than the limit of {limits.PARQUET_CELLS:,} cells. Split it into several."
        )

    def batches() -> Iterator[Batch]:
        line = 1
        try:
            with parquet.ParquetFile(source.seekable()) as file:
                for batch in file.iter_batches(BATCH_ROWS):
                    rows = list(map(list, zip(*map(_values, batch.columns), strict=True)))
                    yield range(line, line := line + len(rows)), rows
        except damage:
            raise damaged from None

    names = ["" if name == "__index_level_0__" else name for name in names]
    return Table(source, Header(0, names, wanted.match(names), []), batches)


def _values(column: Any) -> Any:
    kind = str(column.type)
    # Hugging Face's data sets hold an image as its bytes and its path.
    if kind.startswith("struct<bytes: binary, path:"):
        return column.field("path").to_pylist()
    if "binary" in kind:
        return [None] * len(column)
    return column.to_pylist(maps_as_pydicts="strict")
