"""A study's arrays give what the rules for one photo give."""

import random

import numpy as np
import pytest

from scoring.core.grades import GOOD, Grade
from scoring.core.hits import find_hits
from scoring.core.selection import select
from scoring.core.tally import OUTCOMES
from scoring.core.votes import Vote
from tests.studies import photo, pooled_study, random_study


def unruly_study(seed):
    """With adjudications, more votes than were asked for, and an overlap for each photo."""
    rng = random.Random(seed)
    draft = random_study(seed, photos=40, judged=0.7, overlap=1 + seed % 3, economy=seed % 2 == 0)
    for each in draft.photos:
        each.overlap = rng.choice([1, each.overlap])
        for tag in each.pool:
            if rng.random() < 0.1:
                each.adjudications[tag] = Vote("judge", rng.choice(list(Grade)))
            elif tag in each.votes and rng.random() < 0.1:
                each.votes[tag] += [Vote(f"extra-{n}", rng.choice(list(Grade))) for n in range(3)]
    draft.photos.sort(key=lambda each: each.id)
    return draft


def as_sets(data, flagged):
    return [set(data.pairs.texts(data.pairs.of(n, flagged))) for n in range(len(data.photos))]


@pytest.mark.parametrize("seed", range(12))
def test_each_tag_and_photo_stands_as_the_rules_say(seed):
    draft = unruly_study(seed)
    data, systems = draft.data(), ["a", "b", "c"][: 1 + seed // 4]
    selection, tally, photos = select(data, systems=systems), data.tally, draft.photos
    rankings = [[run.rankings.get(p.id, ()) for run in draft.runs[: len(systems)]] for p in photos]
    asked = [p.asked_tags(r, economy=data.economy) for p, r in zip(photos, rankings, strict=True)]

    assert as_sets(data, selection.asked) == asked
    assert as_sets(data, data.asked_of_pool()) == [p.asked_of_pool() for p in photos]
    assert [OUTCOMES[code] for code in tally.outcomes] == [
        p.outcome(tag) for p in photos for tag in p.pool
    ]
    assert tally.undecided.tolist() == [p.is_undecided(tag) for p in photos for tag in p.pool]
    for flags, rule in [(selection.judged, "is_judged"), (selection.complete, "is_complete")]:
        expected = [all(map(getattr(p, rule), a)) for p, a in zip(photos, asked, strict=True)]
        assert flags.tolist() == expected
        assert set(expected) == {False, True}


@pytest.mark.parametrize("seed", range(4))
def test_hits_are_those_of_the_exact_match_core(seed):
    draft = unruly_study(seed)
    selection = select(draft.data(), split="test")
    photos = [each for each in draft.photos if each.split == "test"]
    good = [{tag for tag in each.pool if each.outcome(tag) in GOOD} for each in photos]
    for run, found in zip(draft.runs, selection.hits(selection.photos).values(), strict=True):
        expected = find_hits([run.rankings.get(each.id, ()) for each in photos], good)
        np.testing.assert_equal(tuple(found), tuple(expected))


def test_more_tags_photos_and_votes_than_small_numbers_hold():
    """Arrays take the smallest type that fits."""
    draft = pooled_study(
        [photo(f"{n:05}") for n in range(260)],
        {"a": {f"{n:05}": [f"{n}-{rank}" for rank in range(260)] for n in range(260)}},
    )
    draft.photos[-1].votes["259-257"] = [Vote(f"assessor-{n}", Grade.GOOD) for n in range(300)]
    data = draft.data()
    [hits] = select(data).hits(np.ones(260, bool)).values()
    assert (len(data.pairs.vocabulary), data.tally.votes.max()) == (67_600, 300)
    assert (hits.photos.tolist(), hits.ranks.tolist()) == ([259], [258])
