"""Search-time statistics against SciPy, simulation and the paper's Table 1."""

import itertools
import pickle

import numpy as np
import pytest
from scipy import stats

from striate import psychophysics, target
from striate.psychophysics._jackknife import spearman_without_each

TABLE_GROUPS = [0, 0, 0, 1, 1, 1, 1, 2, 2, 2]
TABLE_RMSE = [2.55, 16.90, 16.12, 1.94, 2.37, 1.71, 1.60, 2.83, 1.35, 1.96]
TABLE_VP = [4.799, 4.531, 3.815, 3.637, 2.713, 2.969, 2.234, 2.254, 2.046, 2.690]


def test_fraction_correct_gives_table_1():
    assert psychophysics.fraction_correct(TABLE_RMSE, TABLE_GROUPS) == 0.5
    assert psychophysics.fraction_correct(TABLE_VP, TABLE_GROUPS) == 0.8


def test_ties_earn_the_mean_over_every_way_to_break_them():
    scores, groups = np.array([3, 3, 3, 1, 1]), np.array([0, 1, 0, 1, 2])
    broken = [
        np.mean(groups[np.lexsort((order, -scores))] == np.sort(groups))
        for order in itertools.permutations(range(5))
    ]
    assert psychophysics.fraction_correct(scores, groups) == pytest.approx(np.mean(broken))


def test_censored_fit_matches_scipy_and_the_truth():
    times = 0.8 + np.random.default_rng(0).exponential(6, 4000)
    curve = psychophysics.fit_detection_curve(np.minimum(times, 10), timeout=10)
    data = stats.CensoredData.right_censored(np.minimum(times, 10), times >= 10)
    assert curve.rho == pytest.approx(stats.expon.fit(data, floc=curve.t0 - 1e-9)[1], rel=1e-3)
    assert (curve.t0, curve.rho) == pytest.approx((0.8, 6), rel=0.04)
    assert curve([0, 5]) == pytest.approx(stats.expon.cdf([0, 5], curve.t0, curve.rho))
    for missing in (np.nan, np.inf):
        same = psychophysics.fit_detection_curve(np.where(times < 10, times, missing), timeout=10)
        assert same.rho == curve.rho


def test_degenerate_trials():
    assert psychophysics.fit_detection_curve([10, 10], timeout=10)(20) == 0
    assert psychophysics.fit_detection_curve([2, 2])([1, 2]).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("times", "timeout", "message"),
    [([], 1, "one or more"), ([1, -1], 5, "negative"), ([np.nan], None, "timeout="), ([1], 0, "0")],
)
def test_bad_trials_are_refused(times, timeout, message):
    with pytest.raises(ValueError, match=message):
        psychophysics.fit_detection_curve(times, timeout)


def test_ranking_recovers_groups_and_areas():
    rng = np.random.default_rng(1)
    constants = np.array([12, 1, 4, 1, 12, 4])
    times = [0.5 + rng.exponential(rho, 400 + 10 * i) for i, rho in enumerate(constants)]
    ranking = psychophysics.rank_targets(times, timeout=15, alpha=0.01)
    assert ranking.groups.tolist() == [2, 0, 1, 0, 2, 1]
    exact = (14.5 + constants * np.expm1(-14.5 / constants)) / 15
    assert ranking.areas == pytest.approx(exact, abs=0.04)
    assert ranking.ranks[ranking.areas.argmax()] == 0
    assert len(pickle.loads(pickle.dumps(ranking)).plot().axes[0].lines) == 12


def test_agreement_interval_covers_the_truth():
    rng = np.random.default_rng(2)
    truth = 6 / np.pi * np.arcsin(0.7 / 2)
    covered = []
    for _ in range(300):
        scores, times = rng.multivariate_normal([0, 0], [[1, -0.7], [-0.7, 1]], 25).T
        result = psychophysics.agreement(scores, times)
        covered.append(result.low < truth < result.high)
    assert result.spearman == pytest.approx(stats.spearmanr(scores, -times)[0])
    assert 0.92 < np.mean(covered) < 0.99


def test_shared_backgrounds_widen_the_interval():
    rng = np.random.default_rng(3)
    clusters = np.repeat(np.arange(8), 30)
    scores, times = rng.normal(size=(2, 8))[:, clusters] + 0.1 * rng.normal(size=(2, 240))
    alone = psychophysics.agreement(scores, times)
    together = psychophysics.agreement(scores, times, clusters=clusters)
    assert together.high - together.low > 3 * (alone.high - alone.low)


@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_the_jackknife_equals_ranking_anew_without_each_cluster(rng, decimals):
    sizes = [*rng.integers(1, 6, 150), 40, 900]
    clusters = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    x, y = rng.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], len(clusters)).T.round(decimals)
    expected = [stats.spearmanr(x[clusters != c], y[clusters != c])[0] for c in range(len(sizes))]
    assert spearman_without_each(x, y, clusters) == pytest.approx(expected, abs=1e-12)
    assert np.isnan(spearman_without_each(clusters == 3, y, clusters)).nonzero() == ([3],)


def test_agreement_on_degenerate_data():
    perfect = psychophysics.agreement([4, 3, 2, 1], [1, 2, 3, 4])
    assert perfect.low < 0.5 < perfect.spearman <= perfect.high
    assert np.isnan(psychophysics.agreement([1, 1, 1, 1], [1, 2, 3, 4]).spearman)
    with pytest.raises(ValueError, match=r"scores\[1\] is not finite"):
        psychophysics.agreement([1, np.nan, 2, 3], [1, 2, 3, 4])
    with pytest.raises(ValueError, match="4 or more"):
        psychophysics.agreement([1, 2], [1, 2])


def test_cross_validation_exposes_a_lucky_subset():
    rng = np.random.default_rng(4)
    searches = [
        psychophysics.choose_subset({(str(k),): rng.random(10) for k in range(31)}, TABLE_GROUPS)
        for _ in range(12)
    ]
    assert np.mean([search.in_sample for search in searches]) > 0.6
    assert np.mean([search.cross_validated for search in searches]) < 0.48  # chance is 0.34


def test_search_scores_all_31_subsets():
    empty = 0.5 + 0.03 * np.random.default_rng(5).normal(size=(64, 64))
    patch = np.zeros((64, 64))
    patch[24:40, 24:40] = np.cos(np.arange(16))
    pairs = [(empty + contrast * patch, empty) for contrast in (0.4, 0.3, 0.04, 0.02)]
    search = psychophysics.search_subsets(pairs, [0, 0, 1, 1])
    assert len(search.fractions) == 31
    assert search.in_sample == 1
    direct = target.vp(*pairs[0], features=search.best)
    assert search.scores[search.best][0] == pytest.approx(direct, rel=1e-5)
    assert len(search.plot().axes[0].patches) == 31
