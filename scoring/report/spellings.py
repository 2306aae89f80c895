"""Tags that count as different, though they are spelt nearly alike."""

import numpy as np

from scoring.core.patterns import distinct
from scoring.core.selection import Selection
from scoring.core.taglists import Ints, TagLists
from scoring.core.tags import spelling_warning


def near_duplicates(selection: Selection) -> list[str]:
    """Two spellings matter only where they meet on one photo, and one of them was proposed."""
    data, pairs = selection.data, selection.data.pairs
    if data.normalize:
        return []
    has_twin = np.bincount(pairs.loose_forms)[pairs.loose_forms] > 1
    if not has_twin.any():
        return []

    def keys(photos: Ints, tags: Ints) -> Ints:
        """Of the tags that have a twin: the photo, followed by 32 bits of the tag."""
        kept = has_twin[tags]
        found: Ints = (photos[kept].astype(np.int64) << 32) + tags[kept]
        return found

    def keys_of(lists: TagLists) -> Ints:
        return keys(np.arange(len(lists)).repeat(lists.lengths), lists.codes)

    def forms(keys: Ints) -> Ints:
        tags = keys & 0xFFFFFFFF
        found: Ints = keys - tags + pairs.loose_forms[tags]
        return found

    has_gold = data.photos.gold.lengths > 0
    own = data.photos.own.take(np.where(has_gold, -1, np.arange(len(has_gold))))
    proposed = keys(pairs.photos(selection.proposed), pairs.tags[selection.proposed])
    present = distinct(np.concatenate([proposed, keys_of(data.photos.gold), keys_of(own)]))
    found, spellings = np.unique(forms(present), return_counts=True)
    meeting = np.intersect1d(found[spellings > 1], forms(proposed))
    alike = distinct(present[np.isin(forms(present), meeting)] & 0xFFFFFFFF)
    warning = spelling_warning(pairs.vocabulary[code] for code in alike.tolist())
    return [warning] if warning else []
