"""The flags for careless workers, and made-up checks."""

from random import Random

import pytest

from benchmarks.crowd import flagged, replay
from benchmarks.estimates import simulated_pool
from scoring.core.made_up import Donor, made_up_tags
from scoring.stats.workers import Answer, Work, review

MIXED = ["good", "not_good"] * 20


def work(grades=MIXED, milliseconds=2000, checks=(), **others):
    answers = [Answer(n, grade, milliseconds) for n, grade in enumerate(grades)]
    return Work(answers + [Answer(None, grade, milliseconds, False) for grade in checks], **others)


@pytest.mark.parametrize(
    ("worker", "doubts"),
    [
        (work(), set()),
        (work(checks=["good"]), set()),
        (work(checks=["good"] * 2 + ["not_good"] * 4), set()),
        (work(checks=["good"] * 2 + ["not_good"] * 3 + ["dont_know"]), {"checks"}),
        (work(["not_good"] * 40), {"one_key"}),
        (work(["not_good"] * 9), set()),
        (work(MIXED[::-1]), {"agreement"}),
        (work(["very_good", "not_good"] * 20), set()),
        (work([*MIXED[:4], *["dont_know"] * 7]), {"dont_know"}),
        (work(milliseconds=399), {"speed"}),
        (work(photos=5, passed=6), {"passing"}),
        (work(photos=6, passed=6), set()),
    ],
)
def test_each_flag_at_its_edge(worker, doubts):
    assert set(review({0: worker, 1: work(), 2: work(), 3: work()})[0].doubts) == doubts


def test_nobody_is_doubted_for_disagreeing_with_a_worker_who_is_flagged_or_left_out():
    contrary = MIXED[::-1]
    found = review({0: work(), 1: work(contrary, 100), 2: work(contrary, left_out=True)})
    assert (found[0].doubts, found[0].agreement, found[1].agreement) == ({}, None, 0)


@pytest.mark.parametrize(("tags", "doubts"), [(96, set()), (104, {"agreement"})])
def test_agreement_at_chance_is_doubted_once_it_cannot_be_bad_luck(tags, doubts):
    guesses = ["good", "good", "not_good", "not_good"] * (tags // 4)
    assert set(review({0: work(guesses)}, enumerate(MIXED * 3))[0].doubts) == doubts


def test_agreement_counts_invited_assessors_too():
    found = review({0: work()}, [(0, "very_good"), (1, "good"), (2, "dont_know"), (3, "not_good")])
    assert (found[0].compared, found[0].agreement) == (3, pytest.approx(2 / 3))


def test_a_seeded_crowd():
    counts = replay(simulated_pool(200), quota=4, checks=10, overlap=2, seed=0)
    assert flagged(counts, "one key", "at random") >= 0.9 and flagged(counts, "careful") <= 0.1


def test_a_made_up_tag_is_unlike_the_photo_s_words_and_comes_from_the_least_related():
    photo = Donor("coast", frozenset({"sea", "swimming"}))
    others = [
        Donor("", frozenset({"sea", "boat"})),
        Donor("coast", frozenset({"cliff"})),
        Donor("", frozenset({"swimmer", "dogs", "tractor"})),
    ]
    assert made_up_tags(1, photo, ["My dog"], others, Random(0)) == ["tractor"]
