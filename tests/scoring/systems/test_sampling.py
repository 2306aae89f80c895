import csv
import gzip
from collections import Counter
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.core.records import PhotoRecord
from scoring.errors import InputError
from scoring.systems.sampling import hidden_tags, sample

TAG_COUNTS = (1, 3, 4, 7)


def photo(id, count, topic=None):
    return PhotoRecord(str(id), tags=[f"tag{i}" for i in range(count)], topic=topic)


def class_of(photo):
    return sum(len(photo.tags) > most for most in (1, 3, 6))


def unevenness(counts):
    return sum(count**2 for count in counts)


@pytest.fixture(scope="module")
def landmarks(reference):
    with gzip.open(
        reference / "flickr-landmarks/photos.csv.gz", "rt", encoding="utf-8", newline=""
    ) as file:
        return [
            PhotoRecord(r["photo_id"], tags=r["tags"].split(), topic=r["topic"])
            for r in csv.DictReader(file)
        ]


def test_the_papers_design_on_real_photos(landmarks):
    drawn = sample(landmarks)
    assert Counter(p.split for p in drawn.photos) == {"train": 131, "test": 200}
    assert sorted(Counter(map(class_of, drawn.photos)).values()) == [82, 83, 83, 83]
    assert set(Counter(class_of(p) for p in drawn.photos if p.split == "train").values()) == {
        32,
        33,
    }
    topics = Counter(p.topic for p in drawn.photos)
    assert len(topics) == 157
    assert set(topics.values()) == {2, 3}
    assert [row.available for row in drawn.classes] == [601, 1585, 3961, 8729]
    assert drawn.notes == ["Left out, as without tags and so without a class: 519 photos."]
    assert drawn.warnings == []


def test_says_where_real_photos_run_short(landmarks):
    drawn = sample(landmarks, 6000)
    assert [row.train + row.test for row in drawn.classes] == [601, 1585, 1907, 1907]
    assert drawn.warnings[0].startswith(
        "Class I runs short: 601 photos for an even share of 1,500."
    )
    short = sum(count < 6000 // 157 for count in Counter(p.topic for p in drawn.photos).values())
    assert drawn.warnings[1].startswith(f"{short} topics run short of an even share of 38")


@given(
    st.lists(st.tuples(*[st.integers(0, 2)] * 4), min_size=1, max_size=2),
    st.integers(1, 12),
    st.integers(0, 9),
)
def test_no_draw_is_more_even(cells, size, seed):
    cells = [*cells, (0, 1, 0, 2)]
    photos = [
        photo((t, c, i), TAG_COUNTS[c], f"topic{t}")
        for t, row in enumerate(cells)
        for c in range(4)
        for i in range(row[c])
    ]
    drawn = sample(photos, size, seed=seed).photos
    size = min(size, len(photos))
    assert len({p.id for p in drawn}) == len(drawn) == size

    by_class = tuple(sum(class_of(p) == c for p in drawn) for c in range(4))
    every = [
        (tuple(map(sum, zip(*rows, strict=True))), tuple(map(sum, rows)))
        for rows in product(*[list(product(*[range(n + 1) for n in row])) for row in cells])
        if sum(map(sum, rows)) == size
    ]
    assert unevenness(by_class) == min(unevenness(classes) for classes, _ in every)
    by_topic = Counter(p.topic for p in drawn).values()
    assert unevenness(by_topic) == min(
        unevenness(topics) for classes, topics in every if classes == by_class
    )


@given(st.lists(st.sampled_from(TAG_COUNTS), min_size=1, max_size=60), st.data())
def test_each_class_is_split_in_proportion(counts, data):
    train = data.draw(st.integers(0, len(counts)))
    drawn = sample([photo(i, n) for i, n in enumerate(counts)], len(counts), train=train)
    assert sum(p.split == "train" for p in drawn.photos) == train
    for c, row in enumerate(drawn.classes):
        splits = Counter(p.split for p in drawn.photos if class_of(p) == c)
        assert (row.train, row.test) == (splits["train"], splits["test"])
        assert abs(splits["train"] - splits.total() * train / len(counts)) < 1


def test_the_seed_decides_and_the_order_does_not():
    photos = [photo(i, 1 + i % 9, f"topic{i % 5}") for i in range(200)]

    def draw(photos, seed):
        return {
            p.id: (p.split, p.gold_tags) for p in sample(photos, 40, seed=seed, hold_out=0.3).photos
        }

    assert draw(photos, 1) == draw(photos[::-1], 1) != draw(photos, 2)
    assert photos[5] == photo(5, 6, "topic0")


def test_every_photo_has_the_same_chance():
    photos = [photo(i, 2) for i in range(10)]
    tally = Counter(
        (p.id, p.split)
        for seed in range(1000)
        for p in sample(photos, 4, train=2, seed=seed).photos
    )
    assert len(tally) == 20
    assert all(155 < count < 245 for count in tally.values())


@pytest.mark.parametrize(
    ("count", "share", "hidden"), [(1, 0.5, 0), (2, 0.1, 1), (5, 0.5, 2), (100, 0.29, 29)]
)
def test_how_many_tags_are_hidden(count, share, hidden):
    assert len(hidden_tags("p", photo("p", count).tags, share, 0)) == hidden


def test_held_out_tags_are_nowhere_but_in_the_gold():
    raw = {"newyork": "New York", "sea": "Sea", "bigapple": "big-apple", "usa": "U.S.A."}
    source = PhotoRecord("1", tags=list(raw), shown_tags=list(raw.values()))
    (held,) = sample([source, photo(2, 1)], hold_out=0.5).photos
    assert len(held.gold_tags) == 2
    assert sorted(held.tags + held.gold_tags) == sorted(raw)
    assert held.shown_tags == [raw[tag] for tag in held.tags]
    assert sample([held], hold_out=0.5, seed=3).photos[0].gold_tags == held.gold_tags


def test_spellings_of_one_tag_are_held_out_together():
    for seed in range(10):
        source = PhotoRecord("1", tags=["#Sea", "sun", "sea"])
        (held,) = sample([source], hold_out=0.5, seed=seed, normalize="hashtag").photos
        assert held.gold_tags in (["#Sea", "sea"], ["sun"])


def test_gold_tags_alone_give_the_class_and_can_be_shared_out():
    source = PhotoRecord("1", gold_tags=list("abcd"))
    assert [row.available for row in sample([source]).classes] == [0, 0, 1, 0]
    held = sample([source], hold_out=0.5)
    assert [row.available for row in held.classes] == [0, 1, 0, 0]
    assert sorted(held.photos[0].tags + held.photos[0].gold_tags) == list("abcd")


def test_chosen_topics():
    photos = [photo(i, 2, topic) for i, topic in enumerate("aaaaabccc")]
    drawn = sample(photos, 4, topics=["a", "b"])
    assert drawn.topics == {"a": 3, "b": 1}
    assert '1 topic runs short of an even share of 2: "b" gives 1.' in drawn.warnings


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "at least 1"),
        ({"size": 5, "train": 6}, "0 to 5"),
        ({"hold_out": 50}, "between 0 and 1"),
        ({"hold_out": float("nan")}, "between 0 and 1"),
        ({"hold_out": 0.5}, "no photo to draw.*none to hold out"),
        ({"topics": ["Cars"]}, 'No photo has the topic "Cars". The topics are "cars"'),
    ],
)
def test_bad_input_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        sample([photo(1, 1, "cars")], **options)


def test_a_uniform_sample_takes_no_notice_of_class_or_topic():
    counts = [7] * 3200 + [1] * 400 + [0] * 400
    photos = [photo(n, count, "rare" if n % 20 == 0 else "usual") for n, count in enumerate(counts)]
    drawn = sample(photos, 2000, train=1500, seed=1, uniform=True)
    assert Counter(each.split for each in drawn.photos) == {"train": 1500, "test": 500}
    for split, size in (("train", 1500), ("test", 500)):
        part = [each for each in drawn.photos if each.split == split]
        shares = {n: times / size for n, times in Counter(len(each.tags) for each in part).items()}
        assert shares == pytest.approx({7: 0.8, 1: 0.1, 0: 0.1}, abs=0.04)
    assert drawn.topics == pytest.approx({"rare": 100, "usual": 1900}, abs=25)

    def splits(given, seed):
        again = sample(given, 2000, train=1500, seed=seed, uniform=True)
        return {each.id: each.split for each in again.photos}

    assert splits(photos[::-1], 1) == splits(photos, 1) != splits(photos, 2)
