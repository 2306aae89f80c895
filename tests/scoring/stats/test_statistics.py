import numpy as np
import pytest
from scipy import stats

from scoring.stats import statistics


def reciprocal_ranks(rng, size):
    return rng.choice([0, 0.1, 0.2, 0.25, 1 / 3, 0.5, 1], size=size)


@pytest.mark.parametrize("freedom", [1, 2, 3, 5, 10, 47, 199, 5000, 57_382, 573_829])
def test_students_t_matches_scipy(freedom):
    assert statistics.t_critical(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-8)
    for t in [0, 1e-9, 0.01, 0.5, 1, 1.7, 1.75, 2, 3, 8, 30]:
        assert statistics.t_tails(t, freedom) == pytest.approx(
            2 * stats.t.sf(t, freedom), rel=1e-8, abs=0
        )


@pytest.mark.parametrize("photos", [2, 3, 10, 200, 57_383])
def test_t_test_and_interval_match_scipy(photos):
    rng = np.random.default_rng(photos)
    a, b = reciprocal_ranks(rng, (2, photos))
    expected = stats.ttest_rel(a, b)
    assert statistics.paired_t_test(a - b) == pytest.approx(expected.pvalue, rel=1e-9)
    assert statistics.mean_interval(a - b) == pytest.approx(
        tuple(expected.confidence_interval()), abs=1e-9
    )


@pytest.mark.parametrize(
    ("differences", "p"),
    [([], 1), ([0.5], 1), ([0, 0, 0], 1), ([1, 1], 0.5), ([0.6 - 0.4, 0.4 - 0.2, 1 - 0.8], 0.25)],
)
def test_differences_that_do_not_vary_get_the_sign_test(differences, p):
    assert statistics.paired_t_test(np.array(differences, dtype=float)) == p


def test_p_is_never_zero():
    nearly_all = np.r_[np.ones(5000), 0]
    assert 0 < statistics.paired_t_test(nearly_all) < 1e-300
    assert 0 < statistics.paired_t_test(np.ones(5000)) < 1e-300
    assert statistics.randomization_test(
        [nearly_all, nearly_all * 0], [(0, 1)], draws=999, seed=0
    ) == [0.001]


def scipy_randomization(a, b, draws):
    return stats.permutation_test(
        (a - b,),
        np.mean,
        permutation_type="samples",
        n_resamples=draws,
        random_state=np.random.default_rng(1),
    ).pvalue


@pytest.mark.parametrize("photos", [2, 5, 9, 12])
def test_small_samples_get_the_exact_randomization_test(photos):
    a, b = np.random.default_rng(photos).integers(0, 6, (2, photos))
    [p] = statistics.randomization_test([a / 5, b / 5], [(0, 1)], draws=4096, seed=0)
    assert p == pytest.approx(scipy_randomization(a, b, np.inf))


def test_randomization_is_near_scipy_and_depends_only_on_the_pair_and_the_seed():
    a, b, c = reciprocal_ranks(np.random.default_rng(4), (3, 150))
    [p] = statistics.randomization_test([a, b], [(0, 1)], draws=20_000, seed=7)
    assert p == pytest.approx(scipy_randomization(a, b, 20_000), abs=0.02)
    assert statistics.randomization_test([c, b, a], [(0, 1), (2, 1), (2, 2)], draws=20_000, seed=7)[
        1:
    ] == [p, 1]
    assert statistics.randomization_test([a, b], [(0, 1)], draws=20_000, seed=8) != [p]


def test_with_no_true_difference_five_percent_reject_and_95_percent_cover():
    trials = 2000
    scores = reciprocal_ranks(np.random.default_rng(0), (2 * trials, 100))
    truth = np.mean([0, 0.1, 0.2, 0.25, 1 / 3, 0.5, 1])
    differences = scores[::2] - scores[1::2]
    pairs = [(i, i + 1) for i in range(0, 2 * trials, 2)]
    randomized = statistics.randomization_test(list(scores), pairs, draws=999, seed=0)
    assert 0.035 < np.mean([statistics.paired_t_test(d) < 0.05 for d in differences]) < 0.065
    assert 0.035 < np.mean(np.array(randomized) < 0.05) < 0.065
    assert (
        0.935
        < np.mean([low <= 0 <= high for low, high in map(statistics.mean_interval, differences)])
        < 0.965
    )
    assert (
        0.935
        < np.mean([low <= truth <= high for low, high in map(statistics.mean_interval, scores)])
        < 0.965
    )


def test_holm_steps_down_and_never_decreases():
    assert statistics.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert statistics.holm([0.9, 0.6]) == [1, 1]


@pytest.mark.parametrize("size", [0.01, 0.05, 0.1, 0.3])
def test_photos_needed_is_within_one_of_the_noncentral_t_answer(size):
    a, b = reciprocal_ranks(np.random.default_rng(2), (2, 200))

    def power(photos):
        shift = size / np.std(a - b, ddof=1) * photos**0.5
        return stats.nct.sf(stats.t.ppf(0.975, photos - 1), photos - 1, shift)

    needed = statistics.photos_needed(np.std(a - b, ddof=1), size)
    assert power(needed - 2) < 0.8 <= power(needed + 1)
    assert statistics.photos_needed(0, size) is None


def test_kendall_tau_matches_scipy_with_ties():
    rng = np.random.default_rng(3)
    for _ in range(30):
        first, second = rng.integers(0, 4, (2, 8)).tolist()
        assert statistics.kendall_tau(first, second) == pytest.approx(
            stats.kendalltau(first, second).statistic
        )
    assert statistics.kendall_tau([0, 0, 0], [1, 2, 3]) is None


@pytest.mark.parametrize(("ones", "count"), [(0, 2), (24, 24), (1, 30), (290, 600)])
def test_a_measure_of_0_or_1_gets_wilsons_interval(ones, count):
    values = (np.arange(count) < ones).astype(float)
    expected = stats.binomtest(ones, count).proportion_ci(method="wilson")
    assert statistics.interval(values, binary=True) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("value", "lowest"), [(0, 0), (0.2, 0), (1, 0), (0, -1)])
def test_equal_values_leave_room_for_photos_that_differ(value, lowest):
    differing = stats.binomtest(0, 24).proportion_ci(method="wilson").high
    expected = [(1 - differing) * value + differing * end for end in (lowest, 1)]
    assert statistics.interval(np.full(24, value), lowest=lowest) == pytest.approx(expected)
