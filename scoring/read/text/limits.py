"""The most that the readers accept. The manual's page on file formats states the same figures."""

MB = 1 << 20

LINE_CHARACTERS = 1_000_000
TAG_CHARACTERS = 500
ID_CHARACTERS = 500
NAME_CHARACTERS = 100
NESTING = 32
COLUMNS = 25_000
#: In a JSON table, where every row gets a cell for each key that any row has.
JSON_KEYS = 200
SYSTEMS = 500
#: Excel's own limit.
SHEET_ROWS = 1_048_576
#: From a sheet's first cell to its last row and column, since empty cells take memory too.
SHEET_CELLS = 20_000_000
#: XML elements of a workbook's styles.
WORKBOOK_SETTINGS = 500_000
PARQUET_CELLS = 500_000_000

UNPACKED_BYTES = 4096 * MB
#: For what cannot be read as a stream: a JSON document, a workbook, a pipe.
IN_MEMORY_BYTES = 512 * MB
#: Real tables shrink to about a tenth. Past `RATIO_FROM_BYTES`, what has shrunk more than `RATIO`
#: times is a bomb.
RATIO = 100
RATIO_FROM_BYTES = 64 * MB


def unpacking_problem(unpacked: int, packed: int, most: int = UNPACKED_BYTES) -> str | None:
    """Why `packed` bytes may not grow to `unpacked`, if they may not."""
    if unpacked > most:
        return (
            f"it unpacks to more than the limit of {most // MB:,} MB. Split it into smaller files."
        )
    if unpacked > RATIO_FROM_BYTES and unpacked > RATIO * packed:
        return (
            f"it unpacks to more than {RATIO_FROM_BYTES // MB} MB and over {RATIO} times its size, "
            "which is the limit. If it is sound, give it as a plain text file."
        )
    return None
