"""Tables for the terminal."""

from collections.abc import Iterable, Sequence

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


def aligned(rows: Sequence[Sequence[str]], labels: int) -> list[str]:
    """A line for each of `rows`, which are equally long. The first `labels` columns are set to the
    left, and the others to the right.
    """
    # To import tabulate takes a tenth of the time of `tagpool score`, and only wide and combining
    # characters need it.
    if any(mark > "\u02ff" and mark not in "–—‘’“”…−" for row in rows for mark in "".join(row)):
        from tabulate import tabulate

        sides = ["left" if column < labels else "right" for column in range(len(rows[0]))]
        return tabulate(rows, tablefmt="plain", colalign=sides, disable_numparse=True).split("\n")
    columns = []
    for number, column in enumerate(zip(*rows, strict=True)):
        cells, pad = [cell.strip() for cell in column], str.ljust if number < labels else str.rjust
        width = max(map(len, cells))
        columns.append([pad(cell, width) for cell in cells])
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
