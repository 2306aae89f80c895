"""Parquet files, which need the extra `parquet`."""

from collections.abc import Iterator
from typing import Any

from scoring.read.tables.columns import Header, Wanted
from scoring.read.tables.table import BATCH_ROWS, Batch, Table
from scoring.read.text import limits
from scoring.read.text.source import Source

_INDEX = "__index_level_0__"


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
            names, size = file.schema_arrow.names, file.metadata.num_rows * len(file.schema)
    except damage:
        raise damaged from None
    if size > limits.PARQUET_CELLS:
        raise source.error(
            f"it has more than the limit of {limits.PARQUET_CELLS:,} cells. Split it into several."
        )

    # pandas puts its index last here, and first and without a name in a CSV file.
    order = sorted(range(len(names)), key=lambda place: names[place] != _INDEX)

    def batches() -> Iterator[Batch]:
        line = 1
        try:
            with parquet.ParquetFile(source.seekable()) as file:
                for batch in file.iter_batches(BATCH_ROWS):
                    columns = (_values(batch.column(place)) for place in order)
                    rows = list(map(list, zip(*columns, strict=True)))
                    yield range(line, line := line + len(rows)), rows
        except damage:
            raise damaged from None

    cells = [names[place] for place in order]
    if cells[:1] == [_INDEX] and _INDEX not in wanted.chosen.values():
        cells[0] = ""
    return Table(source, Header(0, cells, wanted.match(cells), []), batches)


def _values(column: Any) -> Any:
    kind = str(column.type)
    # Hugging Face's data sets hold an image as its bytes and its path.
    if kind.startswith("struct<bytes: binary, path:"):
        return column.field("path").to_pylist()
    if "binary" in kind:
        return [None] * len(column)
    return column.to_pylist(maps_as_pydicts="strict")
