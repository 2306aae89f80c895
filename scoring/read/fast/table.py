"""The fast reader for CSV and TSV files with one tag a row."""

import numpy as np

from scoring.core.taglists import Floats
from scoring.read.entries.columns import Coded
from scoring.read.fast.coding import Column, CrowdedError, GroupedColumn
from scoring.read.fast.lines import UnusualError, read_cells, require
from scoring.read.fast.numbers import numbers
from scoring.read.tables.table import Table


def read_columns(
    table: Table, names: list[str], numeric: list[str]
) -> "tuple[list[Coded], list[Floats]] | None":
    """The text columns `names`, of which the first holds the photos, and the `numeric` ones.

    Row 0 is line 2.
    """
    delimiter = table.plain_delimiter()
    if not delimiter or table.header.line != 1 or table.source.encoding != "utf-8":
        return None
    columns, values = [Column() if name == "tag" else GroupedColumn() for name in names], []
    try:
        for lines in read_cells(table.source, len(table.names), delimiter):
            for name, column in zip(names, columns, strict=True):
                column.add(lines.words(table.columns[name]))
            values.append([numbers(lines, table.columns[name]) for name in numeric])
        require(values)
        coded = [column.coded() for column in columns]
        require(table.doubtful_ids.isdisjoint(map(str.strip, coded[0].texts)))
    # A ValueError is a word where a number should be. Damage to the file was found along with its
    # encoding.
    except (UnusualError, CrowdedError, ValueError):
        return None
    return coded, [np.concatenate(parts) for parts in zip(*values, strict=True)]
