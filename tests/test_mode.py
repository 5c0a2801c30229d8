import pickle

import numpy as np
import pytest
from scipy.optimize import brentq

from oracles.modes import numpy_mode
from striate import find_mode
from striate.mode import mode_of_pieces


def mixture(rng, count, dims, parts):
    """Spherical Gaussians, each (share, centre, deviation), one after the other."""
    return np.concatenate(
        [rng.normal(centre, sd, (int(share * count), dims)) for share, centre, sd in parts]
    )


@pytest.mark.parametrize("dims", [1, 2, 5])
def test_skewed_density(rng, dims):
    samples = rng.gamma(3, size=(100_000, dims))  # mode 2, median 2.67, mean 3
    mode = find_mode(samples)
    assert mode.converged
    error, peer = (np.linalg.norm(found - 2) for found in (mode.location, numpy_mode(samples)))
    assert error < 0.5 * np.linalg.norm(np.median(samples, axis=0) - 2)
    assert error < peer + 0.03


@pytest.mark.parametrize("dims", [1, 2, 8, 30])
@pytest.mark.parametrize("seed", range(3))
def test_a_small_high_peak_beats_a_large_low_one(dims, seed):
    samples = mixture(np.random.default_rng(seed), 20_000, dims, [(0.85, 0, 1), (0.15, 6, 0.1)])
    assert np.abs(find_mode(samples).location - 6).max() < 0.1
    assert np.abs(find_mode(samples, starts=1).location).max() < 1


def test_peaks_come_best_first(rng):
    samples = mixture(rng, 30_000, 2, [(0.4, -6, 1), (0.35, 0, 1), (0.25, 6, 0.6)])
    mode = find_mode(samples)
    np.testing.assert_allclose(mode.peaks[:, 0], [6, -6, 0], atol=0.25)
    assert (np.diff(mode.scores) < 0).all()


def test_closer_than_scikit_learn_on_a_skewed_density(rng):
    cluster = pytest.importorskip("sklearn.cluster")
    errors = []
    for _ in range(5):
        samples = rng.gamma(2, size=(5000, 2)) * [1, 3]
        bandwidth = cluster.estimate_bandwidth(samples, n_samples=300)
        theirs = cluster.MeanShift(bandwidth=bandwidth, seeds=samples[:5]).fit(samples)
        found = [find_mode(samples).location, theirs.cluster_centers_[0]]
        errors.append(np.linalg.norm(np.divide(found, [1, 3]) - 1, axis=1))
    ours, theirs = np.mean(errors, axis=0)
    assert ours < theirs


@pytest.mark.parametrize("shape", [(3000, 3), (20_000, 17), (10_000, 61)])
def test_agrees_with_numpy_over_all_samples(rng, shape):
    samples = rng.standard_t(3, shape[0])[:, None] * rng.normal(size=shape) + rng.normal(size=shape)
    mode = find_mode(samples, starts=1)
    radius = np.sqrt(np.trace(mode.covariance))
    assert np.linalg.norm(mode.location - numpy_mode(samples)) < 0.1 * radius


def test_the_result_describes_its_own_aperture(rng):
    samples = rng.gamma(3, size=(20_000, 6)) @ rng.normal(size=(6, 6))
    mode = find_mode(samples, tolerance=1e-4, max_iterations=2000)
    offsets = samples - mode.location
    w = np.exp(-0.5 * np.einsum("ij,ij->i", offsets @ np.linalg.inv(mode.covariance), offsets))
    np.testing.assert_allclose(mode.weights, w / w.sum(), atol=0.02 * mode.weights.max())
    assert mode.effective_samples == pytest.approx(w.sum() ** 2 / (w @ w), rel=0.02)
    score = np.log(w.sum() - 5 * np.sqrt(w @ w)) - np.linalg.slogdet(mode.covariance)[1] / 2
    assert mode.scores[0] == pytest.approx(score, abs=0.02)


@pytest.mark.parametrize(("gain", "offset"), [(1e-150, 0), (1e150, 0), (-3, 7), (1, 1e10)])
def test_the_mode_moves_with_its_data(rng, gain, offset):
    samples = rng.gamma(3, size=(5000, 3))
    moved = find_mode(gain * samples + offset).location
    np.testing.assert_allclose((moved - offset) / gain, find_mode(samples).location, atol=0.01)


def test_order_and_rotation_hardly_matter(rng):
    samples = rng.gamma(3, size=(20_000, 3))
    turn = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    other = find_mode(samples[samples[:, 0].argsort()] @ turn, tolerance=5e-4).location @ turn.T
    np.testing.assert_allclose(other, find_mode(samples, tolerance=5e-4).location, atol=0.03)


def test_a_metric_is_a_change_of_coordinates(rng):
    samples = rng.gamma(3, size=(5000, 3))
    plain = find_mode(samples).location
    units = np.array([1e-20, 1, 1e20])
    scaled = find_mode(samples * units, metric=units**-2).location
    np.testing.assert_allclose(scaled / units, plain, atol=0.01)
    shear = np.array([[1, 3, 0], [0, 1, -2], [0, 0, 5]])
    sheared = find_mode(samples @ shear, metric=np.linalg.inv(shear.T @ shear)).location
    np.testing.assert_allclose(sheared @ np.linalg.inv(shear), plain, atol=0.05)


def test_threads_change_nothing(rng):
    samples = rng.gamma(3, size=(30_000, 40)).astype(np.float32)
    one, three = (find_mode(samples, threads=threads) for threads in (1, 3))
    np.testing.assert_array_equal(one.location, three.location)
    np.testing.assert_array_equal(one.weights, three.weights)


@pytest.mark.parametrize("level", ["baseline", "avx2"])
def test_simd_levels_agree(python, level):
    code = "import numpy as np, striate\nx = np.random.default_rng(0).gamma(3, size=(9000, 7))\n"
    printed = python(code + "print(*striate.find_mode(x).location)", STRIATE_SIMD=level)
    expected = find_mode(np.random.default_rng(0).gamma(3, size=(9000, 7))).location
    np.testing.assert_allclose(np.array(printed.split(), float), expected, atol=0.01)


def test_layout_and_type_change_nothing(rng):
    samples = rng.gamma(3, size=(2000, 4)).astype(np.float32)
    expected = find_mode(samples).location
    wide = np.repeat(samples, 2, axis=1)
    wide.flags.writeable = False
    for form in (wide[:, ::2], np.asfortranarray(samples), samples.astype(">f8"), samples.tolist()):
        np.testing.assert_array_equal(find_mode(form).location, expected)


@pytest.mark.parametrize("value", [4, 0.1, -1e300])
def test_equal_samples(value):
    mode = find_mode([value] * 5)
    assert mode.location.tolist() == [value]
    assert mode.converged


@pytest.mark.parametrize("dims", [1, 3, 20])
@pytest.mark.parametrize("share", [0.2, 0.99])
def test_a_repeated_sample_is_found_exactly(rng, dims, share):
    samples = rng.normal(size=(3000, dims))
    samples[: int(share * len(samples))] = 0.7
    assert find_mode(samples).location.tolist() == [0.7] * dims


def test_rounded_and_counted_data(rng):
    assert abs(find_mode(rng.normal(size=50_000).round(1)).location[0]) < 0.15
    assert find_mode(rng.poisson(2.5, 50_000)).location[0] == pytest.approx(2, abs=0.3)
    assert find_mode([0] * 70 + [1] * 130).location[0] == 1


@pytest.mark.parametrize("shrinkage", [0, 0.3, 1])
def test_degenerate_columns_and_wild_outliers(rng, shrinkage):
    x = rng.normal(size=5000)
    samples = np.stack([x, 2 * x, np.full_like(x, 9)], axis=1)
    samples[:3] = 1e200
    (alone,) = find_mode(x[3:]).location
    found = find_mode(samples, 5, shrinkage).location
    np.testing.assert_allclose(found, [alone, 2 * alone, 9], atol=0.05)


def test_more_dimensions_than_samples(rng):
    mode = find_mode(rng.normal(size=(60, 200)))
    assert np.sqrt(np.mean(mode.location**2)) < 0.3
    assert mode.effective_samples > 25


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        (np.arange(49), {}, "at least 50 samples"),
        (np.empty((0, 2)), {}, "at least 50 samples"),
        (np.empty((60, 0)), {}, "1 to 1024 dimensions"),
        (np.ones((3, 2000)), {}, "1 to 1024 dimensions"),
        (np.ones((60, 2, 2)), {}, "shape"),
        (np.where(np.arange(900) == 731, np.nan, np.arange(900)), {}, r"NaN\) at row 731"),
        (np.full(60, np.inf), {}, "infinity"),
        (np.arange(60) * 1e-315, {}, "rescale"),
        (np.arange(60), {"pessimism": np.nan}, "pessimism"),
        (np.arange(60), {"shrinkage": 2}, "shrinkage"),
        (np.arange(60), {"starts": 0}, "starts"),
        (np.eye(60, 2), {"metric": [1, 1, 1, 1]}, "metric must have shape"),
        (np.eye(60, 2), {"metric": [1, 0]}, "positive definite"),
        (np.eye(60, 2), {"metric": [[1, 2], [2, 1]]}, "positive definite"),
        (np.eye(60, 2), {"metric": [[1, 0.5], [0, 1]]}, "symmetric"),
    ],
)
def test_refusals(samples, options, message):
    with pytest.raises(ValueError, match=message):
        find_mode(samples, **options)


def test_an_unfinished_climb_says_so(rng):
    assert not find_mode(rng.normal(size=(5000, 2)), max_iterations=2).converged


def test_result_pickles_prints_and_plots(rng):
    mode = pickle.loads(pickle.dumps(find_mode(rng.normal(size=(500, 30)))))
    assert len(repr(mode)) < 120
    np.testing.assert_array_equal(mode.plot().axes[0].lines[0].get_ydata(), mode.location)


@pytest.mark.parametrize("shrinkage", [0, 0.3])
def test_redundant_columns_cost_no_accuracy(rng, shrinkage):
    samples = rng.normal(size=(20_000, 2))
    axes = np.linalg.qr(rng.normal(size=(6, 2)))[0].T
    plain = find_mode(samples, 5, shrinkage)
    for wide, basis in ((samples @ axes, axes), (np.pad(samples, [(0, 0), (0, 4)]), np.eye(2, 6))):
        mode = find_mode(wide + 7, 5, shrinkage)
        np.testing.assert_allclose(mode.location - 7, plain.location @ basis, atol=0.03)
        assert mode.effective_samples == pytest.approx(plain.effective_samples, rel=0.3)


def test_peaks_in_a_flat_are_compared_within_it(rng):
    samples = mixture(rng, 20_000, 2, [(0.9, 0, 1), (0.1, 6, 0.5)])  # densities 0.9 to 0.4
    plain, wide = find_mode(samples), find_mode(np.pad(samples, [(0, 0), (0, 8)]))
    assert np.abs(wide.location).max() < 0.3
    assert np.ptp(wide.scores) == pytest.approx(np.ptp(plain.scores), abs=0.1)


@pytest.mark.parametrize(("dims", "share", "starts"), [(1, 0.02, 4), (3, 0.015, 4), (40, 0.01, 32)])
def test_a_peak_of_few_samples_is_found(rng, dims, share, starts):
    samples = mixture(rng, 20_000, dims, [(1 - share, 0, 1), (share, 4, share / 5)])
    assert np.abs(find_mode(samples, starts=starts).location - 4).max() < 0.1


def test_row_order_moves_the_mode_less_than_sampling_does(rng):
    samples = rng.gamma(3, size=(8, 5000, 3))
    shuffled = [find_mode(rng.permutation(samples[0])).location for _ in samples]
    fresh = [find_mode(other).location for other in samples]
    assert np.std(shuffled, axis=0).mean() < 0.25 * np.std(fresh, axis=0).mean()


def test_pieces_are_as_if_joined(rng):
    samples = rng.gamma(3, size=(3000, 4))
    mode = mode_of_pieces(np.split(samples, [0, 7, 7, 2000]), 5, 0.3)
    np.testing.assert_array_equal(mode.weights, find_mode(samples).weights)


def test_a_limit_on_shares_keeps_one_piece_from_deciding(rng):
    pieces = [rng.normal(0, 1, (2000, 20)) for _ in range(20)]
    pieces[3][:400] = rng.normal(0.3, 1e-3, (400, 20))
    assert mode_of_pieces(pieces, 5, 0.3).location == pytest.approx(0.3, abs=1e-3)
    mode = mode_of_pieces(pieces, 10, 0.3, starts=1, largest_share=0.1)
    assert mode.converged and np.abs(mode.location.mean()) < 0.1

    # The weights are the Gaussian's, with the heaviest pieces scaled down to the limit.
    offsets = np.array(pieces) - mode.location
    gaussian = np.exp(-0.5 * ((offsets @ np.linalg.inv(mode.covariance)) * offsets).sum(axis=-1))
    totals = gaussian.sum(axis=1)
    unit = brentq(lambda u: np.minimum(totals / np.exp(u), 0.1).sum() - 1, -200, 50)
    shares = mode.weights.reshape(20, -1).sum(axis=1)
    assert shares.max() == pytest.approx(0.1, abs=1e-5) and shares.argmax() == 3
    np.testing.assert_allclose(shares, np.minimum(totals / np.exp(unit), 0.1), rtol=0.1)


@pytest.mark.parametrize("limit", [0, 0.2])
def test_pieces_too_few_for_the_limit_share_equally(rng, limit):
    pieces = [rng.normal(size=(count, 3)) for count in (3000, 0, 1000, 2000)]
    weights = mode_of_pieces(pieces, 5, 0.3, largest_share=limit).weights
    np.testing.assert_allclose(np.add.reduceat(weights, [0, 3000, 4000]), 1 / 3, atol=1e-4)
