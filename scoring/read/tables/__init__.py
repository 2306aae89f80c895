"""Tables as people save them: CSV, TSV, XLSX and JSON, with columns found by name.

table = open_table(Source(path, name), {"photo_id": PHOTO_ID, "tags": TAGS}, required=["photo_id"])
split = table.tag_splitter("tags", tag_separator)
for row in table.rows():
    print(row.line, row.photo_id(), row.tags("tags", split))
"""

from scoring.read.tables.columns import GOLD_TAGS, PHOTO_ID, TAG, TAGS, Columns
from scoring.read.tables.opening import find_table, open_table
from scoring.read.tables.table import Row, Table
from scoring.read.tables.tagcells import TagSplitter, choose_splitter

__all__ = [
    "GOLD_TAGS",
    "PHOTO_ID",
    "TAG",
    "TAGS",
    "Columns",
    "Row",
    "Table",
    "TagSplitter",
    "choose_splitter",
    "find_table",
    "open_table",
]
