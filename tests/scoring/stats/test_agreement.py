import csv
import json
import random
from collections import defaultdict

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from scoring.core.grades import Grade
from scoring.core.votes import Vote
from scoring.stats.agreement import NO_OVERLAP, NO_VARIATION, krippendorff_alpha, study_agreement
from tests.studies import Draft, StudyPhoto

LEVEL = {Grade.NOT_GOOD: 0, Grade.GOOD: 1, Grade.VERY_GOOD: 2}


def study_of(**grades):
    """Each keyword is an assessor, with their grades for tags 0, 1, 2 and so on; None where they
    gave none.
    """
    votes = defaultdict(list)
    for assessor, given in grades.items():
        for tag, grade in enumerate(given):
            if grade:
                votes[str(tag)].append(Vote(assessor, Grade(grade)))
    return Draft([StudyPhoto("p", votes=dict(votes))]).data()


@pytest.mark.parametrize(
    ("table", "level"),
    [
        ("krippendorff_4x12", "nominal"),
        ("krippendorff_4x12", "ordinal"),
        ("krippendorff_3x15", "nominal"),
    ],
)
def test_alpha_matches_the_textbook(reference, table, level):
    case = json.loads((reference / "agreement" / "textbook.json").read_text())[table]
    units = [
        [value for value in unit if value is not None]
        for unit in zip(*case["observers_by_units"], strict=True)
    ]
    assert krippendorff_alpha(units, ordinal=level == "ordinal") == pytest.approx(
        case["recomputed"][level], abs=1e-6
    )


@pytest.mark.parametrize("level", ["nominal", "ordinal"])
def test_alpha_matches_the_krippendorff_package_on_crowd_labels(reference, level):
    units = defaultdict(list)
    with (reference / "agreement" / "dog-answer.csv").open() as file:
        for row in csv.DictReader(file):
            units[row["question"]].append(int(row["answer"]))
    counts = np.array([np.bincount(unit, minlength=4) for unit in units.values()])
    expected = krippendorff.alpha(value_counts=counts, level_of_measurement=level)
    assert krippendorff_alpha(units.values(), ordinal=level == "ordinal") == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_a_study_matches_krippendorff_and_scikit_learn(seed):
    rng = random.Random(seed)
    truth = rng.choices(list(LEVEL), k=80)
    grades = {
        name: [rng.choice([grade] * 4 + [*Grade, None]) for grade in truth] for name in "cabd"
    }
    levels = {
        name: np.array([LEVEL.get(grade, np.nan) for grade in given])
        for name, given in grades.items()
    }
    matrix = np.array(list(levels.values()))

    def shared(a, b):
        both = ~np.isnan(levels[a] + levels[b])
        return levels[a][both] > 0, levels[b][both] > 0

    found = study_agreement(study_of(**grades))

    assert found.alpha_ordinal == pytest.approx(
        krippendorff.alpha(matrix, level_of_measurement="ordinal")
    )
    assert found.alpha_binary == pytest.approx(
        krippendorff.alpha(np.sign(matrix), level_of_measurement="nominal")
    )
    assert [pair.a + pair.b for pair in found.pairs] == ["ab", "ac", "ad", "bc", "bd", "cd"]
    for pair in found.pairs:
        one, other = shared(pair.a, pair.b)
        assert (pair.tags, pair.observed) == (len(one), pytest.approx(np.mean(one == other)))
        assert pair.kappa == pytest.approx(cohen_kappa_score(one, other))
    assert [person.assessor for person in found.assessors] == list("abcd")
    for person in found.assessors:
        one, other = np.hstack(
            [shared(person.assessor, name) for name in grades if name != person.assessor]
        )
        assert person.kappa == pytest.approx(cohen_kappa_score(one, other))


def test_without_overlap_it_says_so():
    found = study_agreement(study_of(a=["good", None, "good"], b=[None, "good", "dont_know"]))
    assert (found.alpha_binary, found.alpha_ordinal, found.note, found.pairs) == (
        None,
        None,
        NO_OVERLAP,
        [],
    )


def test_without_variation_it_says_so():
    found = study_agreement(study_of(a=["good", "very_good"], b=["good", "very_good"]))
    assert (found.alpha_binary, found.alpha_ordinal, found.note) == (None, 1, NO_VARIATION)
    assert (found.pairs[0].observed, found.pairs[0].kappa) == (1, None)
