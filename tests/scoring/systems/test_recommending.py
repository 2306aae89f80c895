from itertools import islice
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scoring
from scoring.baselines import PhotoRecord, Strategy, recommend, sample
from scoring.errors import InputError
from scoring.read.photos import iter_photos
from tests.scoring.systems.plain import plain_ranking

TAGS = ["a", "B", "b", "c", "d", "e", "é", "new york", "10", "9", "海"]
K = st.sampled_from([0, 0.5, 1, 2, 3, 9])


def photo_lists(ids):
    one = st.tuples(
        st.sampled_from([None, "", "owner1", "owner2", "owner3"]), st.lists(st.sampled_from(TAGS))
    )
    return st.dictionaries(st.sampled_from(ids), one, min_size=2).map(
        lambda found: [
            PhotoRecord(id, owner=owner, tags=tags) for id, (owner, tags) in found.items()
        ]
    )


@st.composite
def five_strategies(draw):
    m = st.integers(1, 6)
    plus = st.fixed_dictionaries(
        {"m": m, "ks": K, "kd": K, "kr": K, "log_base": st.sampled_from([2, 10])}
    )
    return [
        Strategy("vote", m=draw(m)),
        Strategy("sum", m=draw(m)),
        Strategy("vote+", **draw(plus)),
        Strategy("sum+", **draw(plus)),
        Strategy("most-frequent"),
    ]


@settings(max_examples=250)
@given(
    photos=photo_lists("abcdefghijklmn"),
    corpus=st.none() | photo_lists("klmnopqrstuvwxyz"),
    strategies=five_strategies(),
    once=st.booleans(),
    depth=st.integers(1, 12),
    at_once=st.sampled_from([1, 40, 100_000]),
)
def test_agrees_with_the_plain_definition(photos, corpus, strategies, once, depth, at_once):
    photos.append(PhotoRecord("one", tags=["a"]))
    corpus = corpus and [*corpus, PhotoRecord("other", tags=["a"])]
    with (
        mock.patch("scoring.systems.candidates.BATCH", at_once),
        mock.patch("scoring.systems.corpus.PAIRS_AT_ONCE", at_once),
    ):
        runs = recommend(
            photos, strategies, corpus=corpus and iter(corpus), once_per_owner=once, depth=depth
        ).runs
    ids = {photo.id for photo in photos}
    for photo in photos:
        others = (
            [p for p in corpus if p.id not in ids]
            if corpus
            else [p for p in photos if p is not photo]
        )
        for each in strategies:
            expected = plain_ranking(
                photo.tags, others, each.name, once_per_owner=once, depth=depth, **each.parameters
            )
            assert runs[each.name][photo.id] == expected


@pytest.mark.slow
@pytest.mark.parametrize("once", [False, True])
def test_agrees_with_the_plain_definition_on_bulk_tagged_photos(reference, once):
    photos = list(islice(iter_photos(reference / "flickr-landmarks/photos.csv.gz"), 250))
    runs = recommend(photos, once_per_owner=once).runs
    for photo in photos[::50]:
        others = [other for other in photos if other is not photo]
        for name, run in runs.items():
            parameters = Strategy(name).parameters
            assert run[photo.id] == plain_ranking(
                photo.tags, others, name, once_per_owner=once, **parameters
            )


def test_from_a_file_through_a_sample_to_scores(tmp_path):
    (path := tmp_path / "photos.csv").write_text(
        "photo_id,tags\n" + "".join(f"{i},sea sun\n" for i in range(9))
    )
    photos = sample(path, 3, hold_out=0.5).photos
    result = recommend(photos, "sum", corpus=path)
    assert result.provenance["sum"]["corpus"] == "photos.csv (6 tagged photos)"
    assert "split at white space" in result.notes[0]
    assert (
        scoring.evaluate(gold={p.id: p.gold_tags for p in photos}, run=result.runs["sum"])["MRR"]
        == 1
    )


def test_defaults_are_the_papers():
    provenance = recommend({"1": ["a", "b"], "2": ["a"]}).provenance
    assert {name: each["parameters"] for name, each in provenance.items()} == {
        "vote": {"m": 10},
        "sum": {"m": 10},
        "vote+": {"m": 25, "ks": 9, "kd": 11, "kr": 4, "log_base": 2},
        "sum+": {"m": 25, "ks": 0, "kd": 12, "kr": 3, "log_base": 2},
    }
    assert provenance["vote"]["corpus"] == "the study's other photos (2 tagged photos in all)"


def test_a_photo_does_not_push_its_own_tags_ahead():
    # Counted with photo 1 itself, "a" would take the only place in the list of "u".
    photos = {"1": ["u", "a"], "2": ["u", "z"]}
    assert recommend(photos, [Strategy("vote", m=1)]).runs["vote"]["1"] == ["z"]


def test_gold_tags_of_the_photos_are_never_seen():
    photos = [
        PhotoRecord("1", tags=["a"], gold_tags=["secret"]),
        PhotoRecord("2", tags=["a", "b"], gold_tags=["x"]),
    ]
    photos.append(PhotoRecord("3", gold_tags=["a", "secret"]))
    assert recommend(photos, ["sum", "most-frequent"]).runs == {
        "sum": {"1": ["b"], "2": [], "3": []},
        "most-frequent": {"1": ["b"], "2": [], "3": ["a", "b"]},
    }
    corpus = [PhotoRecord("1", gold_tags=["a", "secret"]), PhotoRecord("9", gold_tags=["a", "c"])]
    result = recommend(photos, ["sum"], corpus=corpus)
    assert result.runs["sum"] == {"1": ["c"], "2": ["c"], "3": []}
    assert "1 photo of the study left out of the corpus, by id." in result.notes


def test_bulk_tagging_counts_once():
    corpus = [PhotoRecord(f"b{i}", owner="owner1", tags=["sea", "holiday2008"]) for i in range(5)]
    corpus += [PhotoRecord(f"c{i}", owner=f"owner{i}", tags=["sea", "beach"]) for i in (2, 3)]
    for once, expected in [(False, ["holiday2008", "beach"]), (True, ["beach", "holiday2008"])]:
        assert (
            recommend({"p": ["sea"]}, "sum", corpus=corpus, once_per_owner=once).runs["sum"]["p"]
            == expected
        )


def test_the_corpus_is_normalised_like_the_photos():
    corpus = {"1": ["#Sea", "#Sun", "sun"], "2": ["sea", "Boat"], "3": ["SEA", "boat"]}
    assert recommend({"p": ["#sea"]}, "sum", corpus=corpus, normalize="hashtag").runs["sum"][
        "p"
    ] == ["boat", "sun"]


def test_a_repeated_corpus_photo_counts_once():
    corpus = [PhotoRecord("1", tags=["a", "z"])] * 2 + [PhotoRecord("2", tags=["a", "b"])]
    result = recommend({"p": ["a"]}, "sum", corpus=corpus)
    assert result.runs["sum"]["p"] == ["b", "z"]
    assert result.warnings == ["1 corpus entry repeats an earlier photo id. Only the first counts."]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Strategy("Vote"), "is not a strategy"),
        (lambda: Strategy("sum", ks=3), "sum has no parameter ks"),
        (lambda: Strategy("sum", m=0), "whole number from 1"),
        (lambda: Strategy("sum", m=2.5), "whole number from 1"),
        (lambda: Strategy("sum+", kd=-1), "or 0 for off"),
        (lambda: Strategy("sum+", kd=float("nan")), "or 0 for off"),
        (lambda: Strategy("sum+", log_base=1), "from 1.1"),
        (lambda: recommend({}), "no photos"),
        (lambda: recommend({"1": "sea sun"}), "list of strings"),
        (lambda: recommend({"1": float("nan")}), "list of strings"),
        (lambda: recommend({"1": ["sea", 2008]}), "list of strings"),
        (lambda: recommend({1: ["sea"]}), "ids as strings"),
        (lambda: recommend({"1": ["a"]}, depth=0), "depth is 0"),
        (lambda: recommend({"1": ["a"]}, ["sum", Strategy("sum", m=3)]), "one setting"),
        (lambda: recommend([PhotoRecord("1", tags=["a"])] * 2), "given twice"),
        (lambda: recommend([PhotoRecord("1", gold_tags=["a"])]), "--hold-out"),
        (lambda: recommend({"1": map(str, range(1001))}), "at most 1,000"),
        (lambda: recommend({"1": ["a"]}, corpus={"1": ["a", "b"]}), "beside the study's own"),
        (lambda: recommend({"1": ["#a"]}, corpus={"2": ["a", "b"]}), "share no tag"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()
