"""The measures, held to pytrec_eval and to a plain statement of each."""

from itertools import groupby, permutations, product
from unittest import mock

import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st

import scoring
from scoring.core import hits
from scoring.core.measures import parse_measure, parse_measures
from scoring.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::scoring.InputWarning")

photos = st.sampled_from(["p1", "p2", "p10", "007", "7"])
tags = st.sampled_from(["a", "b", "B", "ab", "sea", "é", "海", "10", "9"])
cutoffs = st.integers(1, 9)


def plainly(ranking, gold, k):
    top, gold = set(ranking[:k]), set(gold)
    first = next((rank for rank, tag in enumerate(ranking, 1) if tag in gold), None)
    return {
        "MRR": 1 / first if first else 0,
        f"MRR@{k}": 1 / first if first and first <= k else 0,
        f"S@{k}": float(bool(top & gold)),
        f"P@{k}": len(top & gold) / k,
        f"precision@{k}": len(top & gold) / len(top) if top else 0,
        f"recall@{k}": len(top & gold) / len(gold) if gold else 0,
        f"accuracy@{k}": float(bool(top & gold)),
        f"F1@{k}": 2 * len(top & gold) / (len(top) + len(gold)) if top & gold else 0,
    }


@given(
    gold=st.dictionaries(photos, st.lists(tags, max_size=5), min_size=1),
    run=st.dictionaries(photos, st.lists(tags, max_size=8)),
    k=cutoffs,
    block=st.sampled_from([1, 5, 1 << 15]),
)
def test_every_measure_is_its_definition(gold, run, k, block):
    run.setdefault(next(iter(gold)), [])
    expected = [plainly(run.get(photo, []), wanted, k) for photo, wanted in gold.items()]
    with mock.patch.object(hits, "_BLOCK", block):
        scores = scoring.evaluate(gold=gold, run=run, measures=expected[0])
    assert scores.photos == list(gold)
    for name, mean in scores.items():
        assert scores.per_photo[name].tolist() == [row[name] for row in expected]
        assert mean == pytest.approx(sum(row[name] for row in expected) / len(gold))


def test_a_large_vocabulary_over_many_photos():
    gold = {f"p{n}": [f"t{n}", f"t{n + 64}", f"t{n}"] for n in range(40_000)}
    run = {f"p{n}": [f"t{n + 64 * (n % 3)}"] for n in range(40_000)}
    recall = scoring.evaluate(gold=gold, run=run, measures="recall@1").per_photo["recall@1"]
    assert recall.tolist() == [0.5 * (n % 3 < 2) for n in range(40_000)]


@given(
    preds=st.lists(tags, max_size=8),
    gold=st.lists(tags, max_size=5),
    ks=st.tuples(cutoffs, cutoffs, cutoffs),
)
def test_compute_metrics_is_harrisons_definition(preds, gold, ks):
    names = [f"{kind}@{k}" for kind, k in zip(("precision", "recall", "accuracy"), ks, strict=True)]
    expected = {name: plainly(preds, gold, k)[name] for name, k in zip(names, ks, strict=True)}
    assert scoring.compute_metrics(preds, gold, *ks) == expected


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("trec")


def trec_scores(folder, qrels, lines, names):
    judged = (
        f"{photo} 0 {tag} {label}\n"
        for photo, labels in qrels.items()
        for tag, label in labels.items()
    )
    (folder / "qrels").write_text("".join(judged), "utf-8")
    (folder / "run").write_text(
        "".join(f"{photo} Q0 {tag} 1 {value} s\n" for photo, tag, value in lines), "utf-8"
    )
    return scoring.evaluate(
        gold=scoring.read_gold(folder / "qrels"),
        run=scoring.read_run(folder / "run"),
        measures=names,
    )


@given(
    qrels=st.dictionaries(photos, st.dictionaries(tags, st.integers(0, 2), min_size=1), min_size=1),
    run=st.dictionaries(
        photos, st.dictionaries(tags, st.sampled_from([-1.5, 0.0, 0.25, 1.0, 10.0]), min_size=1)
    ),
    k=cutoffs,
    data=st.data(),
)
def test_trec_files_score_as_in_pytrec_eval(folder, qrels, run, k, data):
    run.setdefault(next(iter(qrels)), {"a": 1.0})
    lines = data.draw(
        st.permutations([(photo, *entry) for photo, row in run.items() for entry in row.items()])
    )
    names = {
        "MRR": "recip_rank",
        f"S@{k}": f"success_{k}",
        f"P@{k}": f"P_{k}",
        f"recall@{k}": f"recall_{k}",
        "MAP": "map",
        f"MAP@{k}": f"map_cut_{k}",
        "nDCG": "ndcg",
        f"nDCG@{k}": f"ndcg_cut_{k}",
        "bpref": "bpref",
    }
    expected = pytrec_eval.RelevanceEvaluator(qrels, set(names.values())).evaluate(run)
    scores = trec_scores(folder, qrels, lines, names)
    for ours, theirs in names.items():
        assert scores.per_photo[ours].tolist() == pytest.approx(
            [expected.get(p, {}).get(theirs, 0) for p in qrels]
        )
    ranked = scoring.read_run(folder / "run")
    assert scoring.evaluate(gold=qrels, run=ranked, measures=names) == scores


def test_the_judged_share_counts_any_label_and_no_repeat():
    gold = {"p": {"a": 1, "b": 0, "c": -1}, "q": {"a": 0}, "r": {"a": 1}}
    run = {"p": ["a", "a", "x", "b", "c", "y"], "q": ["a", "x"], "r": []}
    scores = scoring.evaluate(gold=gold, run=run, measures="Judged@5")
    assert scores.per_photo["Judged@5"].tolist() == [3 / 4, 1 / 2, 0]


@pytest.mark.parametrize("block", [1, 1 << 15])
def test_of_two_labels_for_one_tag_the_higher_counts(block):
    gold = {"o": {"a": 1}, "p": {"Sea": 0, "sea": 2, "SEA": 1, "sun": 1, "x": 0}}
    run = {"o": ["a"], "p": ["sea", "sun"]}
    with mock.patch.object(hits, "_BLOCK", block):
        scores = scoring.evaluate(
            gold=gold, run=run, measures="nDCG, MAP, bpref", normalize="hashtag"
        )
    assert scores == {"nDCG": 1, "MAP": 1, "bpref": 1}


@given(
    ranked=st.lists(st.tuples(st.integers(0, 2), st.booleans()), min_size=1, max_size=5),
    kind=st.sampled_from(["MRR", "S", "P", "precision", "recall"]),
    k=st.integers(1, 4),
)
def test_ties_are_reported_exactly_when_their_order_matters(folder, ranked, kind, k):
    lines = sorted(
        (("p", f"t{n}", value) for n, (value, _) in enumerate(ranked)), key=lambda line: -line[2]
    )
    labels, name = {f"t{n}": int(good) for n, (_, good) in enumerate(ranked)}, f"{kind}@{k}"
    groups = [[tag for _, tag, _ in group] for _, group in groupby(lines, key=lambda line: line[2])]
    orders = (
        [tag for group in order for tag in group] for order in product(*map(permutations, groups))
    )
    outcomes = {plainly(order, [tag for tag in labels if labels[tag]], k)[name] for order in orders}
    warnings = trec_scores(folder, {"p": labels}, lines, name).warnings
    assert any("1 tie whose order" in warning for warning in warnings) == (len(outcomes) > 1)


@given(
    ranked=st.lists(
        st.tuples(st.integers(0, 1), st.sampled_from([None, 0, 1, 2])), min_size=1, max_size=4
    ),
    name=st.sampled_from(["MAP", "MAP@2", "nDCG@2", "F1@2", "Judged@2"]),
)
def test_ties_are_reported_where_labels_decide(folder, ranked, name):
    lines = [("p", f"t{n}", value) for n, (value, _) in enumerate(ranked)]
    labels = {f"t{n}": label for n, (_, label) in enumerate(ranked) if label is not None}
    gold = {"p": labels | {"other": 0}}
    groups = [[tag for _, tag, value in lines if value == score] for score in (1, 0)]
    runs = ({"p": [*high, *low]} for high, low in product(*map(permutations, groups)))
    outcomes = {scoring.evaluate(gold=gold, run=run, measures=name)[name] for run in runs}
    warnings = trec_scores(folder, gold, lines, name).warnings
    assert any("whose order" in warning for warning in warnings) == (len(outcomes) > 1)


def test_scores_are_compared_as_float64(folder):
    lines = [("p", "z", "0.30000000000000000"), ("p", "a", "0.30000000000000004")]
    assert trec_scores(folder, {"p": {"a": 1}}, lines, "MRR") == {"MRR": 1}


def test_names_of_measures():
    given = ["mrr", "RR@10", "recip_rank", "p@5, S@1", "success_5", "Precision@007", "P.5"]
    given += ["map", "AP", "ndcg_cut_10", "BPref", "f1@5", "judged@10"]
    assert [measure.name for measure in parse_measures(given)] == [
        "MRR",
        "MRR@10",
        "P@5",
        "S@1",
        "S@5",
        "precision@7",
        "MAP",
        "nDCG@10",
        "bpref",
        "F1@5",
        "Judged@10",
    ]


@pytest.mark.parametrize(
    "name", ["P", "P@0", "MRR@0", "P@-1", "P@1.5", "bpref@5", "F1", "ERR@5", "", "P@" + "9" * 30]
)
def test_what_is_no_measure(name):
    with pytest.raises(InputError, match="is not a measure"):
        parse_measure(name)
