"""Reading runs, in any layout."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from scoring.core.ids import name_of
from scoring.core.runs import Run
from scoring.core.taglists import TagLists
from scoring.errors import InputError, some
from scoring.read.choosing import fitting, read_document
from scoring.read.given.document import Document, Fit
from scoring.read.given.hints import Hints
from scoring.read.given.lists import Given
from scoring.read.given.options import ReadOptions
from scoring.read.text.source import FilePath, Named
from scoring.read.text.values import placed, read_name

__all__ = ["Run", "read_run", "read_runs"]

_NO_RUNS = (".md", ".pdf", ".py", ".log", ".html", ".yaml", ".yml", ".ipynb", ".sh")


def read_runs(
    path: FilePath,
    *,
    name: str | None = None,
    system: str | None = None,
    hints: Hints | None = None,
    depth: int | None = None,
) -> list[Run]:
    """The run of each system in a file, or in a folder or zip of files. `name` is what messages
    call it.

    `system` names the run; among several, it picks one. `depth` is how many tags a photo to keep
    of a matrix. The first run of a file carries the file's notes and warnings.
    """
    hints = hints or Hints()
    source = hints.open(path, name)
    with Document(source, hints, "run", depth=depth) as document:
        if members := _runs_in(document):
            runs = _joined([run for member in members for run in _read(member)], document)
            runs[0].file_warnings += source.warnings
        else:
            runs = _read(document)
    if system is not None and len(runs) > 1:
        if not (picked := [run for run in runs if run.name == system]):
            raise source.error(
                f"it holds several systems ({some(run.name for run in runs)}). "
                "Name one of them, or none to read them all."
            )
        first = next(run for run in runs if run.file == picked[0].file)
        picked[0].notes, picked[0].file_warnings = first.notes, first.file_warnings
        picked[0].notes.append(f"{source.name}: read only one of its {len(runs)} systems.")
        return picked[:1]
    if system is not None:
        with placed(source):
            runs[0].name = read_name(system)
    return runs


def _read(document: Document) -> list[Run]:
    source, runs = document.source, []
    for listing in read_document(document):
        with placed(source):
            name = listing.system or read_name(source.stem[:100])
        runs.append(run := Run(listing.photos, listing.lists, name=name, file=source.name))
        run.ties = listing.ties
    runs[0].notes, runs[0].file_warnings = source.notes, source.warnings
    return runs


def _joined(runs: list[Run], folder: Document) -> list[Run]:
    """Numbered files that share no photo are the parts of one run, as a batch job writes them."""
    kinds = {re.sub("[0-9]+", "", str(run.file)) for run in runs}
    if len(runs) < 2 or len(kinds) > 1 or len({run.file for run in runs}) < len(runs):
        return runs
    photos, source = [photo for run in runs for photo in run], folder.source
    named = {run.name for run in runs} != {Named(str(run.file)).stem for run in runs}
    if named or len(set(map(name_of, photos))) < len(photos):
        return runs
    lists = TagLists.of([tags for run in runs for tags in run.lists])
    whole = Run(photos, lists, name=source.stem[:100], file=source.name)
    source.note(f"its {len(runs):,} files share no photo, and are read as one run.")
    whole.notes = source.notes + runs[0].notes
    whole.file_warnings = [warning for run in runs for warning in run.file_warnings]
    return [whole]


def _folders_in(folder: Document) -> list[Document]:
    """The folders of sidecar files, if each has the same names and so is one system's."""
    names: defaultdict[tuple[Path, str], set[str]] = defaultdict(set)
    for file in folder.members or ():
        if file.path.suffix not in _NO_RUNS:
            names[file.path.parent, file.name.rpartition("/")[0]].add(file.path.stem)
    first, *others = list(names.values()) or [set()]
    # A data set may number the images of each class's folder from 1.
    if len(first) < 2 or all(map(str.isdigit, first)) or any(each != first for each in others):
        return []
    sources = (folder.hints.open(*place) for place in names) if others else ()
    return [folder.enter_context(Document(each, folder.hints, "run")) for each in sources]


def _runs_in(folder: Document) -> list[Document]:
    """The files of a folder or zip, if they are runs rather than one run's sidecar files."""
    if folder.members is None:
        return []
    sidecars = fitting(folder).get("sidecars", Fit.NO)
    if sidecars is Fit.SURE or (sidecars and folder.options.layout == "sidecars"):
        return []
    others = [
        file
        for file in folder.members
        if file.is_image or file.path.suffix in _NO_RUNS or file.path.stem.upper() == "README"
    ]

    def members() -> Iterator[Document]:
        for file in folder.members or ():
            if file not in left_out:
                source = folder.hints.open(file.path, file.name)
                yield folder.enter_context(
                    Document(source, folder.hints, "run", depth=folder.depth)
                )

    left_out = set(others)
    firsts = list(islice(members(), 9))
    if sidecars and 2 * sum(map(_names_photos, firsts)) <= len(firsts):
        return _folders_in(folder)
    if others:
        folder.source.warn(f"these files were not read: {some(file.name for file in others)}.")
    return list(members())


def _names_photos(document: Document) -> bool:
    try:
        found = fitting(document)
    except InputError:
        return False
    if found.get("responses") is Fit.LOOSE:
        return False
    # The lines of a sidecar file may start with a rank or a class, which is shorter than an id.
    starts = [line.split()[0] for line in islice(document.first_lines(), 20)]
    if starts[1:] and (fit := max(found.get(name, Fit.NO) for name in ("id-tags", "triples"))):
        like_ids = fit is Fit.LOOSE and min(map(len, starts)) > 3
        if like_ids or document.options.layout in ("id-tags", "triples"):
            return True
    return max(found.values(), default=Fit.NO) >= Fit.LIKELY


def public_hints(
    ids: Given | None,
    tag_separator: str | None,
    layout: str | None,
    columns: Mapping[str, str] | None,
    encoding: str | None,
    vocabulary: Given | None,
    photos: Given | None = None,
) -> Hints:
    if tag_separator == "":
        raise InputError(
            "The tag separator is empty. Give a character, or comma, semicolon, tab, space or list."
        )
    column = [f"{role}={name}" for role, name in (columns or {}).items()]
    options = ReadOptions(
        layout=layout, column=column, tag_separator=tag_separator, encoding=encoding
    )
    return Hints(options, ids=ids, photos=photos, vocabulary=vocabulary, names_needed=False)


def read_run(
    path: FilePath,
    *,
    system: str | None = None,
    ids: Given | None = None,
    tag_separator: str | None = None,
    layout: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    vocabulary: Given | None = None,
    depth: int | None = None,
) -> Run:
    """Read one system's run from a file in any layout, or from a folder or zip of sidecar files.

    `system` names the run, or picks one from a file of several. `ids` and `vocabulary`, each a
    file or a list, name the rows and the classes of a file that does not. `depth` keeps only so
    many tags a photo of a matrix. `columns` maps roles to names, as in `{"tags": "guess"}`; it
    and the rest are the options of `tagpool score`.
    """
    hints = public_hints(ids, tag_separator, layout, columns, encoding, vocabulary)
    run, *others = read_runs(path, system=system, hints=hints, depth=depth)
    if others:
        names = some(each.name for each in (run, *others))
        raise InputError(
            f"it holds several systems ({names}). Pick one with system=.", file=str(path)
        )
    # A script may pass the same options for all its files, so those not needed are only noted.
    run.notes += hints.unused()
    return run
