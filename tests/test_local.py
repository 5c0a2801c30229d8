import pickle

import numpy as np
import pytest
from scipy import ndimage, stats
from skimage.morphology import local_maxima

import striate
from striate.local import distance_to_minimum

SHAPES = [(1, 9), (9, 1), (2, 64), (4, 4), (17, 63), (48, 80), (31, 131)]


def scattered(rng, shape, count):
    return rng.integers(shape, size=(count, 2))


def brute_force(values, points, radii):
    y, x = np.indices(values.shape)
    rows = []
    for (row, column), radius in zip(points, radii, strict=True):
        disk = values[np.hypot(y - row, x - column) <= radius].astype(np.float64)
        rows.append((disk.mean(), disk.std(), disk.var() / disk.mean(), stats.entropy(disk)))
    return np.transpose(rows)


def fields(result):
    return np.array([result.mean, result.std, result.contrast, result.entropy])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("levels", [2, 5, 10**6])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_peaks_are_the_first_pixels_of_the_regional_maxima(rng, shape, levels, dtype):
    values = (rng.integers(levels, size=shape) - 3).astype(dtype)
    regions, _ = ndimage.label(local_maxima(values), np.ones((3, 3)))
    firsts = np.unique(np.append(0, regions), return_index=True)[1][1:] - 1
    expected = np.transpose(np.unravel_index(np.sort(firsts), shape))
    np.testing.assert_array_equal(striate.local_peaks(values), expected)


@pytest.mark.parametrize("level", ["baseline", "avx2", "avx512"])
def test_extrema_at_every_width_and_level(python, level):
    code = """
import numpy as np, striate
from scipy import ndimage
from skimage.morphology import local_maxima
from striate.local import distance_to_minimum
rng = np.random.default_rng(0)
for width in (*range(1, 84), 127, 128, 129, 130, 145, 257):
    for dtype, levels in (("f4", 3), ("f8", 3), ("f4", 1e6), ("f8", 30)):
        smooth = ndimage.gaussian_filter(rng.random((7, width)), 0.6)
        values = np.rint(levels * smooth).astype(dtype)
        regions, count = ndimage.label(local_maxima(values), np.ones((3, 3)))
        found = regions[tuple(striate.local_peaks(values).T)]
        assert found.tolist() == list(range(1, count + 1)), (width, dtype)
        points = np.argwhere(values >= 0)
        radii = distance_to_minimum(values, points)
        slopes = values > ndimage.minimum_filter(values, 3)
        assert np.allclose(radii, ndimage.distance_transform_edt(slopes).ravel()), (width, dtype)
        inside = np.hypot(*(points[:, None] - points[::5]).T) <= radii[::5, None]
        means = striate.disk_statistics(values, points[::5], radii[::5]).mean
        assert np.allclose(means, inside @ values.ravel() / inside.sum(axis=1)), (width, dtype)
print("agreed")
"""
    assert python(code, STRIATE_SIMD=level).strip() == "agreed"


def test_a_far_minimum_is_found():
    ramp = np.add.outer(np.arange(3.0), np.arange(70_000))
    assert distance_to_minimum(ramp, (2, 69_999)) == np.hypot(2, 69_999)
    assert distance_to_minimum(ramp.T, (69_999, 2)) == np.hypot(2, 69_999)


def test_a_plateau_is_one_peak_and_a_shoulder_or_a_constant_is_none():
    values = np.zeros((8, 9))
    assert striate.local_peaks(values).shape == (0, 2)
    values[2:4, 3:6] = 1
    assert striate.local_peaks(values).tolist() == [[2, 3]]
    values[4, 6] = 2
    assert striate.local_peaks(values).tolist() == [[4, 6]]


@pytest.mark.parametrize("dtype", [bool, "u1", "u2", "i8", "f2", ">f4", ">f8"])
def test_peaks_of_any_type_and_layout(rng, dtype):
    values = rng.random((20, 30)) > 0.9
    odd = values.T.astype(dtype)[::-1].copy()[::-1].T
    odd.flags.writeable = False
    np.testing.assert_array_equal(striate.local_peaks(odd), striate.local_peaks(values * 1.0))


def test_a_large_offset_hides_no_peak(rng):
    values = rng.integers(1000, size=(20, 30))
    np.testing.assert_array_equal(striate.local_peaks(values + 10**12), striate.local_peaks(values))


@pytest.mark.parametrize("shape", [*SHAPES, (150, 300)])
@pytest.mark.parametrize("blur", [0, 3, 40])
def test_distance_to_minimum_is_the_distance_transform(rng, shape, blur):
    values = ndimage.gaussian_filter(rng.random(shape), blur)
    expected = ndimage.distance_transform_edt(values > ndimage.minimum_filter(values, 3))
    points = scattered(rng, shape, 200)
    np.testing.assert_allclose(distance_to_minimum(values, points), expected[tuple(points.T)])


@pytest.mark.parametrize("shape", [*SHAPES, (200, 300)])
@pytest.mark.parametrize("count", [2, 80])  # summed directly, and from prefix sums
def test_disks_match_brute_force(rng, shape, count):
    values = (rng.random(shape) ** 4).astype(np.float32)
    points = scattered(rng, shape, count)
    radii = np.sqrt(rng.integers(300, size=count))
    radii[0] = 0 if count == 2 else np.inf
    result = striate.disk_statistics(values, points, radii)
    np.testing.assert_allclose(fields(result), brute_force(values, points, radii), 1e-9, 1e-12)


@pytest.mark.parametrize("halves", [(10000, 10001), (0.1, 1e7), (0, 1e-30)])
def test_variance_is_zero_away_from_a_step(halves):
    values = np.repeat(np.float32([halves] * 40), 32, axis=1)
    points = np.argwhere(np.ones_like(values))
    result = striate.disk_statistics(values, points, 4)
    near = abs(points[:, 1] - 31.5) < 4
    assert (result.std[~near] == 0).all() and (result.std[near] > 0).all()
    assert np.isfinite(fields(result)).all()


def test_a_hot_pixel_does_not_spoil_the_rest_of_its_row(rng):
    values = rng.random((9, 200))
    values[:, 0] = 1e12
    points = scattered(rng, (9, 190), 100) + np.array([0, 10])
    radii = np.full(100, 3)
    result = striate.disk_statistics(values, points, radii)
    np.testing.assert_allclose(fields(result), brute_force(values, points, radii), rtol=1e-9)


@pytest.mark.parametrize("unit", [1e-250, 1e250])
def test_disks_in_extreme_units(rng, unit):
    values, points = rng.random((20, 20)), scattered(rng, (20, 20), 30)
    plain, scaled = (fields(striate.disk_statistics(v, points, 3)) for v in (values, values * unit))
    np.testing.assert_allclose(scaled, plain * [[unit], [unit], [unit], [1]], rtol=1e-9)


def test_only_disks_with_a_negative_value_have_no_entropy():
    values = np.ones((9, 30))
    values[4, 4] = -1
    for repeats in (1, 50):
        result = striate.disk_statistics(values, [(4, 5), (4, 20)] * repeats, 1)
        np.testing.assert_allclose(result.mean[:2], [0.6, 1])
        np.testing.assert_allclose(result.entropy[:2], [np.nan, np.log(5)])


def test_bytes_are_scaled_as_images_are(rng):
    values = rng.integers(256, size=(9, 9), dtype=np.uint8)
    stored, scaled = (striate.disk_statistics(v, (4, 4), 3) for v in (values, values / 255))
    np.testing.assert_allclose(fields(stored), fields(scaled))


def test_threads_do_not_change_results(rng):
    values = rng.random((500, 400), np.float32)
    peaks = [striate.local_peaks(values, threads=n) for n in (1, 3)]
    np.testing.assert_array_equal(*peaks)
    disks = [fields(striate.disk_statistics(values, peaks[0], 5, threads=n)) for n in (1, 3)]
    np.testing.assert_array_equal(*disks)


def test_the_result_pickles_and_plots():
    result = pickle.loads(pickle.dumps(striate.disk_statistics(np.eye(5), [(1, 1), (2, 3)], 2)))
    assert repr(result) == "DiskStatistics(2 disks)"
    assert result.plot().axes[0].get_title() == "mean"
    assert striate.disk_statistics(np.eye(5), [], 2).mean.shape == (0,)


@pytest.mark.parametrize(
    ("values", "points", "radii", "message"),
    [
        (np.diag([1, np.nan]), [(0, 0)], 1, "row 1, column 1"),
        (np.ones((3, 3, 3)), [(0, 0)], 1, "2-D"),
        (np.eye(3), [(0, 3)], 1, "outside"),
        (np.eye(3), [(-1, 0)], 1, "outside"),
        (np.eye(3), [(0.5, 0)], 1, "whole numbers"),
        (np.eye(3), [(0, 0, 0)], 1, r"\(n, 2\)"),
        (np.eye(3), [(0, 0)], -1, "0 or more"),
        (np.eye(3), [(0, 0)], np.nan, "0 or more"),
        (np.eye(3), [(0, 0)], [1, 2], "radii has shape"),
    ],
)
def test_bad_input_is_named(values, points, radii, message):
    with pytest.raises(ValueError, match=message):
        striate.disk_statistics(values, points, radii)


@pytest.mark.parametrize("bad", [np.inf, -np.inf, np.nan])
@pytest.mark.parametrize("column", [0, 17, 64, 98, 99])
def test_peaks_refuse_what_is_not_finite(bad, column):
    values = np.zeros((3, 100), np.float32)
    values[1, column] = bad
    with pytest.raises(ValueError, match=f"row 1, column {column}"):
        striate.local_peaks(values)


@pytest.mark.parametrize("stuck", [65535, -1e30])
def test_a_stuck_pixel_changes_nothing_away_from_it(rng, stuck):
    values = rng.normal(100, 3, (40, 60)).astype(np.float32)
    spoilt = values.copy()
    spoilt[2, 2] = stuck
    clean, found = (peaks[peaks[:, 1] > 8] for peaks in map(striate.local_peaks, (values, spoilt)))
    np.testing.assert_array_equal(found, clean)
    expected = brute_force(values, clean, [5] * len(clean))
    np.testing.assert_allclose(fields(striate.disk_statistics(spoilt, clean, 5)), expected, 1e-6)


def test_missing_pixels_are_refused_by_name():
    values = np.ma.masked_equal(np.eye(5), 1)
    for call in (striate.local_peaks, lambda v: striate.disk_statistics(v, (2, 2), 1)):
        with pytest.raises(ValueError, match=r"masked|missing"):
            call(values)


def test_an_empty_map_is_refused():
    with pytest.raises(ValueError, match="empty"):
        striate.local_peaks(np.zeros((0, 5)))
