"""Tables for the terminal."""

from collections.abc import Iterable

from scoring.errors import printable


def text_table(
    rows: Iterable[Iterable[object]], *, labels: int | None = None, ruled: bool = True
) -> str:
    """`rows` in columns, under the first row as their header. Cells are shown as they are.

    With `labels`, only so many columns are set to the left, and the others to the right.
    """
    # Slow to import, and not needed for JSON or CSV.
    from tabulate import tabulate

    cells = [[printable(str(cell)) for cell in row] for row in rows]
    style = "simple" if ruled else "plain"
    if len(cells) < 2:
        return tabulate([], cells[0], style) if cells else ""
    header, *body = cells
    sides = ["left" if labels is None or i < labels else "right" for i in range(len(header))]
    return tabulate(body, header, style, colalign=sides, disable_numparse=True)
