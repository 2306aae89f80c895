"""A study's grades as the labels of its qrels: as they stand, and as they may yet turn out.

Labels run over the study's pairs. Very good is 2, good 1 and any other outcome 0.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from scoring.core.grades import Outcome
from scoring.core.hits import Hits, Labels
from scoring.core.measures import Measure
from scoring.core.pairs import Rankings
from scoring.core.selection import Selection
from scoring.core.taglists import Flags, Ints

NO_LABEL = -1
VERY_GOOD = 2


def present_labels(selection: Selection) -> Ints:
    tally = selection.data.tally
    labels: Ints = tally.good.astype(np.int8)
    labels += tally.resolved_as(Outcome.VERY_GOOD)
    labels -= ~tally.judged
    return labels


def relabelled(labels: Ints, pairs: Flags, label: int) -> Ints:
    return np.where(pairs, np.int8(label), labels)


def label_hits(
    selection: Selection,
    photos: Flags,
    labels: Ints,
    measures: Sequence[Measure],
    rankings: Mapping[str, Rankings] | None = None,
) -> dict[str, Hits]:
    """On the flagged photos, for the chosen systems or for `rankings`.

    A photo's gold set is all of its good tags, whichever system proposed them.
    """
    pairs, good = selection.data.pairs, labels > 0
    rankings = rankings or {run.system: run.rankings for run in selection.runs}
    sizes = pairs.by_photo(good)
    found = {system: each.hits(photos, good, sizes) for system, each in rankings.items()}
    if not any(measure.needs_labels for measure in measures):
        return found
    known = labels != NO_LABEL
    pool = known & pairs.within(photos)
    pool_photos = (np.cumsum(photos) - 1)[pairs.photos(pool)]
    rows = np.flatnonzero(photos)
    for system, each in rankings.items():
        ranked = each.hits(photos, known, sizes)
        values = labels[each.pairs[each.starts[rows[ranked.photos]] + ranked.ranks - 1]]
        with_labels = Labels(ranked.photos, ranked.ranks, values, pool_photos, labels[pool])
        found[system] = found[system]._replace(labels=with_labels)
    return found


def worst_and_best(
    selection: Selection, measures: Sequence[Measure]
) -> tuple[dict[str, Hits], dict[str, Hits]]:
    """On all the chosen photos, with each tag at the lowest label that votes to come can give it,
    and at the highest.
    """
    data, tally = selection.data, selection.data.tally
    labels = present_labels(selection)
    waiting = (selection.proposed | data.pool) & ~tally.complete
    if not waiting.any():
        hits = label_hits(selection, selection.photos, labels, measures)
        return hits, hits
    # A tag that is sure to be good may still end as good or as very good.
    worst = relabelled(labels, waiting & tally.good, 1)
    worst = relabelled(worst, waiting & tally.undecided & tally.judged, 0)
    best = relabelled(labels, waiting & (tally.undecided | tally.good), VERY_GOOD)
    return (
        label_hits(selection, selection.photos, worst, measures),
        label_hits(selection, selection.photos, best, measures),
    )
