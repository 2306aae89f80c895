"""Setting a run beside the gold, photo by photo, and warning of whatever makes its scores
misleading.
"""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from scoring.core.hits import Hits, find_hits, find_labelled_hits, is_covered
from scoring.core.measures import Measure, Reads
from scoring.core.runs import Gold, Run, name_photos, repeat_warning, tie_warning
from scoring.core.taglists import Flags, Ints, positions
from scoring.core.tags import NORMALIZATIONS, normalizer
from scoring.errors import Alert, InputError, counted, no_shared_photo, quoted, some

_NOT_ALPHANUMERIC = bytes(code for code in range(1, 128) if not chr(code).isalnum())


def match_run(
    gold: Gold,
    run: Run,
    measures: Sequence[Measure],
    normalize: str | None,
    *,
    limit: str = "--photos",
) -> tuple[Hits, list[str]]:
    """The run's hits on each of the gold's photos, and the warnings. `limit` is the option that
    keeps to some photos.
    """
    rows = positions(gold.photo_ids, run.photo_ids)
    missing = np.flatnonzero(rows < 0)
    if len(missing) == len(rows):
        raise _nothing_shared(gold, run)
    rankings, wanted, labelled = run.lists.take(rows), gold.lists, gold.labelled
    if normalize:
        form = normalizer(normalize)
        rankings, wanted = rankings.renamed(form), wanted.renamed(form)
        labelled = labelled and labelled.renamed(form)
    # Labels take longer to match, so they are left out where they would say nothing.
    read = any(measure.needs_labels for measure in measures)
    if labelled is None or not (read or gold.has_bad_labels):
        hits = find_hits(rankings, wanted)
    elif not read and is_covered(rankings, labelled):
        hits = find_hits(rankings, wanted)._replace(all_labelled=True)
    else:
        hits = find_labelled_hits(rankings, labelled, gold.labels, gold.min_grade)

    gold_rows = np.full(len(run), -1)
    gold_rows[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
    warnings: list[str] = []
    if len(missing):
        few = 2 * len(missing) > len(rows)
        remedy = f" To score just its photos, list them with {limit}." if few else ""
        warnings.append(
            Alert(
                f"{run.name} lacks {name_photos(gold.photo_ids, missing)} of the gold. "
                f"Each scores 0 and stays in the mean.{remedy}"
            )
        )
    if len(extra := np.flatnonzero(gold_rows < 0)):
        warnings.append(
            f"{run.name} has {name_photos(run.photo_ids, extra)} that the gold lacks. "
            "Each is ignored."
        )
    warnings += repeat_warning(run.name, gold.photo_ids, hits.repeat_photos)
    ties = _ties_that_matter(run, gold_rows, hits, measures)
    warnings += tie_warning(run.name, gold.photo_ids, ties, "whose order can change a score")
    near = [] if normalize else _spelling_warning(run.name, rankings.vocabulary, wanted.vocabulary)
    if not near and not len(hits.photos) and rankings.vocabulary and wanted.vocabulary:
        near = _foreign_warning(run.name, rankings.vocabulary, wanted.vocabulary)
    return hits, [*warnings, *map(Alert, near)]


def _nothing_shared(gold: Gold, run: Run) -> InputError:
    ours = gold.photo_ids[0]
    theirs = next(
        (photo for photo in run.photo_ids if ours in photo or photo in ours), run.photo_ids[0]
    )
    problem = no_shared_photo(gold.file or "The gold", ours, run.file or "the run", theirs)
    return InputError(f"{problem} Use the same ids in both.")


def _ties_that_matter(run: Run, gold_rows: Ints, hits: Hits, measures: Sequence[Measure]) -> Ints:
    """The photo of each group of tied tags whose order could change one of `measures`."""
    if not len(run.ties):
        return run.ties
    opens = np.flatnonzero(np.diff(run.ties, prepend=-2) > 1)
    sizes = np.diff(opens, append=len(run.ties)) + 1
    rows, top = run.lists.locate(run.ties[opens] - 1)
    photos = gold_rows[rows]
    start = (photos << 32) + top
    bottom: Ints = top + sizes - 1

    def among(tag_photos: Ints, ranks: Ints) -> Ints:
        keys = (tag_photos << 32) + ranks
        count: Ints = keys.searchsorted(start + sizes) - keys.searchsorted(start)
        return count

    def mixed(count: Ints) -> Flags:
        flags: Flags = (count > 0) & (count < sizes)
        return flags

    good = among(hits.photos, hits.ranks)
    decides_first: Flags = mixed(good) & (hits.first()[photos] >= top)

    def matters(reads: Reads, k: int) -> Flags:
        if reads is Reads.FIRST_HIT:
            return decides_first
        if reads is Reads.ANY_HIT:
            return decides_first & (bottom - good >= k)
        if reads is Reads.HIT_COUNT:
            return mixed(good) & (bottom > k)
        if reads is Reads.HIT_RANKS:
            return mixed(good)
        labels = hits.all_labels()
        if reads is Reads.LABEL_COUNT:
            return mixed(among(labels.photos, labels.ranks)) & (bottom > k)
        differ: Flags = np.zeros(len(photos), bool)
        for gain in np.unique(labels.values[labels.values > 0]):
            same = labels.values == gain
            differ |= mixed(among(labels.photos[same], labels.ranks[same]))
        return differ

    found = [matters(each.reads, each.depth) & (top <= each.depth) for each in measures]
    return np.sort(photos[np.any(found, axis=0)])


def _loose(tags: list[str]) -> list[str]:
    """Forms that are equal for any two tags that some normalising makes equal."""
    joined = "\0".join(tags)
    bare = joined.encode(errors="replace").lower().translate(None, _NOT_ALPHANUMERIC)
    forms = bare.decode().split("\0")
    if len(forms) != len(tags):
        return tags
    if not joined.isascii():
        flickr = normalizer("flickr")
        forms = [
            form if tag.isascii() else flickr(tag.casefold())
            for tag, form in zip(tags, forms, strict=True)
        ]
    return forms


def _spelling_warning(system: str, ranked: list[str], wanted: list[str]) -> list[str]:
    ranked_forms, wanted_forms = _loose(ranked), _loose(wanted)
    if ranked_forms == ranked and wanted_forms == wanted:
        return []
    spellings: dict[str, list[str]] = {}
    for form, tag in zip(wanted_forms, wanted, strict=True):
        spellings.setdefault(form, []).append(tag)
    shared = compress(
        zip(ranked_forms, ranked, strict=True), map(spellings.__contains__, ranked_forms)
    )
    candidates = [
        (tag, other) for form, tag in shared for other in spellings[form][:20] if other != tag
    ]
    joined = {}
    for name in NORMALIZATIONS:
        normalize = normalizer(name)
        joined[name] = [(a, b) for a, b in candidates if normalize(a) == normalize(b)]
    option = max(joined, key=lambda name: len(joined[name]))
    if not (pairs := joined[option]):
        return []
    examples = ", ".join(f"{quoted(tag)} and {quoted(other)}" for tag, other in pairs[:3])
    return [
        f"{system} has {counted(len({tag for tag, _ in pairs}), 'tag')} that the gold spells with "
        f"other case or punctuation, such as {examples}. They do not match unless you give "
        f"--normalize {option}."
    ]


def _foreign_warning(system: str, ranked: list[str], wanted: list[str]) -> list[str]:
    if not set(wanted).isdisjoint(ranked):
        return []
    return [
        f"{system} has no tag that occurs anywhere in the gold: its tags look like {some(ranked)}, "
        f"and the gold's like {some(wanted)}."
    ]
