"""The fast reader for TREC runs and qrels."""

import numpy as np

from scoring.errors import InputError
from scoring.read.entries.columns import Coded, Entries
from scoring.read.fast.coding import Column, CrowdedError, GroupedColumn
from scoring.read.fast.lines import UnusualError, read_fields, require
from scoring.read.fast.numbers import numbers, whole_numbers
from scoring.read.text.source import Source
from scoring.read.trec.plain import line_finder


def read_run(source: Source) -> Entries | None:
    return _read(source, 6)


def read_qrels(source: Source) -> Entries | None:
    return _read(source, 4)


def _read(source: Source, columns: int) -> Entries | None:
    photos, tags, systems, values, ranks = GroupedColumn(), Column(), set(), [], []
    try:
        for lines in read_fields(source, columns):
            photos.add(lines.words(0))
            tags.add(lines.words(2))
            # A label; or a rank, which decides nothing, but is checked against the scores.
            fourth = whole_numbers(lines, 3)
            values.append(numbers(lines, 4) if columns == 6 else fourth)
            if columns == 6:
                ranks.append(-fourth.astype(np.float32))
                names = lines.words(5)
                systems.add(names[0].tobytes().rstrip(b"\0").decode())
                require(len(systems) == 1 and (names[1:] == names[:-1]).all())
        require(values)
        coded = photos.coded(), tags.coded()
    except InputError:
        raise
    # A ValueError is text that is not UTF-8, or a word where a number should be.
    except (UnusualError, CrowdedError, ValueError):
        return None
    entries = Entries(source, *coded, np.concatenate(values, dtype=np.float64), line_finder(source))
    if systems:
        entries.systems = Coded(list(systems), np.zeros(len(entries.values), np.int8))
        entries.second = np.concatenate(ranks)
    return entries
