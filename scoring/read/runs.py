"""Reading runs, in any shape."""

from scoring.core.runs import Run
from scoring.errors import InputError, some
from scoring.read.hints import Hints
from scoring.read.ids import GivenIds, as_ids
from scoring.read.shapes import read_listings
from scoring.read.text.source import FilePath, Source
from scoring.read.text.values import placed, read_name

__all__ = ["Run", "read_run", "read_runs"]


def read_runs(
    path: FilePath,
    *,
    name: str | None = None,
    system: str | None = None,
    ids: GivenIds = None,
    tag_separator: str | None = None,
    hints: Hints | None = None,
    depth: int | None = None,
) -> list[Run]:
    """The run of each system in a file. `name` is what messages call the file.

    `system` names the run; in a file of several systems, it picks one. The first run carries the
    file's notes and warnings.
    """
    source = Source(path, name)
    if hints:
        ids, tag_separator = hints.ids or hints.photos, hints.options.tag_separator or None
    listings = read_listings(source, gold=False, ids=as_ids(ids), tag_separator=tag_separator)
    if system is not None and len(listings) > 1:
        names = [str(listing.system) for listing in listings]
        if system not in names:
            raise source.error(
                f"it holds several systems ({some(names)}). "
                "Name one of them, or none to read them all."
            )
        listings = [listings[names.index(system)]]
        source.note(f"read only one of its {len(names)} systems.")
    runs = []
    for listing in listings:
        with placed(source):
            run_name = read_name(system if system is not None else listing.system or source.stem)
        run = Run(listing.photos, listing.lists, name=run_name, file=source.name)
        run.ties = listing.ties
        runs.append(run)
    runs[0].notes, runs[0].file_warnings = source.notes, source.warnings
    return runs


def read_run(
    path: FilePath,
    *,
    system: str | None = None,
    ids: GivenIds = None,
    tag_separator: str | None = None,
) -> Run:
    """Read one system's run from a TREC, CSV, TSV, XLSX, JSON or JSON Lines file, plain or
    compressed.

    `system` names the run, or picks one from a file of several. `ids`, a file or a list, gives the
    photos for a file with one line of tags per photo. `tag_separator` says how a cell of several
    tags splits.
    """
    run, *others = read_runs(path, system=system, ids=ids, tag_separator=tag_separator)
    if others:
        names = some(each.name for each in (run, *others))
        raise InputError(
            f"it holds several systems ({names}). Pick one with system=.", file=run.file
        )
    return run
