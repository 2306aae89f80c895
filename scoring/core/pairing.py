"""Making a run fit the gold, before their tags are matched."""

from itertools import compress

import numpy as np

from scoring.core.ids import match_ids
from scoring.core.runs import Gold, Run
from scoring.core.taglists import TagLists, positions
from scoring.core.tags import normalizer
from scoring.errors import Alert, InputError, counted, no_shared_photo, some

_FEW = 0.05


def with_gold_ids(run: Run, gold: Gold) -> Run:
    """`run` with the gold's id for each photo that it knows by file name, and a note of that."""
    matched = match_ids(run.photo_ids, gold.photo_ids, images=gold.images, file=run.file)
    if not any(matched):
        return run
    photos = [matched.renamed.get(photo, photo) for photo in run.photo_ids]
    renamed = Run(photos, run.lists, name=run.name, file=run.file)
    renamed.ties, renamed.notes = run.ties, run.notes + matched.notes
    renamed.file_warnings = run.file_warnings + matched.warnings
    return renamed


def limit_gold(gold: Gold, wanted: list[str], name: str) -> Gold:
    """Only the photos of `wanted`, a list that messages call `name`."""
    matched = match_ids(wanted, gold.photo_ids, images=gold.images, file=name)
    photos = [matched.renamed.get(photo, photo) for photo in wanted]
    rows = positions(photos, gold.photo_ids)
    if (rows < 0).all():
        problem = no_shared_photo(name, "".join(photos[:1]), gold.file or "gold", gold.photo_ids[0])
        raise InputError(f"{problem} Use the same ids in both.")
    part = gold.take(rows[rows >= 0])
    part.notes = [*gold.notes, *matched.notes]
    if len(part) < len(gold):
        part.notes.append(f"{name}: only {len(part):,} of the gold's {len(gold):,} photos count.")
    part.file_warnings = [*gold.file_warnings, *matched.warnings]
    if missing := [photos[row] for row in np.flatnonzero(rows < 0).tolist()]:
        part.file_warnings.append(
            f"{name} has {counted(len(missing), 'photo')} ({some(missing)}) that the gold "
            "lacks. Each is ignored."
        )
    return part


def without_photos(run: Run, left_out: set[str]) -> Run:
    """For a part of the gold: the photos of its other parts are no strangers to warn of."""
    wanted = [photo not in left_out for photo in run.photo_ids]
    if all(wanted) or not any(wanted):
        return run
    rows, photos = np.flatnonzero(wanted), list(compress(run.photo_ids, wanted))
    part = Run(photos, run.lists.take(rows), name=run.name, file=run.file)
    if len(run.ties):
        kept = TagLists([], np.arange(len(run.lists.codes)), run.lists.starts).take(rows).codes
        part.ties = np.flatnonzero(np.isin(kept, run.ties))
    return part


def overlap_warning(gold: Gold, run: Run, normalize: str | None) -> list[str]:
    """If gold and run share some tags, but so few that they seem to speak of different things."""
    form = normalizer(normalize)
    ours, theirs = (
        set(map(form, each.vocabulary)) for each in (gold.labelled or gold.lists, run.lists)
    )
    shared = len(ours & theirs)
    if not 0 < shared < _FEW * min(len(ours), len(theirs)):
        return []
    return [
        Alert(
            f"{run.name} shares only {shared:,} of its {len(theirs):,} tags with the gold: its "
            f"others look like {some(sorted(theirs - ours))}, and the gold's like "
            f"{some(sorted(ours - theirs))}. Check that both were read as you meant."
        )
    ]
