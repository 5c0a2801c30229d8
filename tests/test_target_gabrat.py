"""`gabrat` against a float64 convolution, and its freedom from angle and scale."""

import numpy as np
import pytest
from scipy import ndimage

from gabrat_peer import numpy_gabrat
from oracles.gabrat import scipy_gabrat
from striate.target import gabrat
from target_scenes import SHAPE, disk, texture


def striped_square(degrees, zoom=1):
    y, x = (np.indices((200 * zoom, 200 * zoom)) + 0.5) / zoom - 100.2
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    u, v = c * x + s * y, c * y - s * x
    mask = np.maximum(np.abs(u), np.abs(v)) < 60
    return mask * (1 + 0.3 * np.sin(u / 1.7) + 0.3 * np.sin(v / 1.7)), mask


@pytest.mark.parametrize("centre", [(80.3, 110.1), (16.3, 16.1), (3.3, 100.1)])
def test_classic_measure_matches_a_direct_convolution(centre):
    mask = disk(14, centre)
    scene = texture()[..., 1] + 0.1 * mask
    assert gabrat(scene, mask, angles=4) == pytest.approx(scipy_gabrat(scene, mask), abs=1e-4)


@pytest.mark.parametrize("sigma", [2, 4, 6])
def test_classic_measure_rebuilds_its_filters_at_other_sizes(sigma):
    scene = texture()[..., 1] + 0.1 * disk(30, (80.3, 110.1))
    mask = disk(30, (80.3, 110.1))
    expected = scipy_gabrat(scene, mask, 4, sigma, (6 * sigma + 1) / 2)
    assert gabrat(scene, mask, sigma=sigma, angles=4) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("angles", [None, 4])
def test_the_benchmarks_peer_gives_the_same(angles):
    scene, mask = texture(), disk(30, (80.3, 110.1))
    expected = numpy_gabrat(scene, mask, angles)
    assert gabrat(scene, mask, angles=angles) == pytest.approx(expected, abs=1e-3)


def test_default_is_the_limit_of_many_angles():
    scene = texture()[..., 1] + 0.1 * disk(30)
    assert gabrat(scene, disk(30)) == pytest.approx(scipy_gabrat(scene, disk(30), 36), abs=0.015)


def test_default_is_free_of_the_classic_angle_bias():
    turned = [striped_square(degrees) for degrees in (0, 8, 15, 22.5, 33, 45)]
    assert np.ptp([gabrat(*square) for square in turned]) < 0.012
    assert np.ptp([gabrat(*square, angles=4) for square in turned]) > 0.025


def test_scale_and_sigma_undo_a_change_of_resolution():
    expected = pytest.approx(gabrat(*striped_square(20)), abs=0.02)
    assert gabrat(*striped_square(20, 3), pixels_per_degree=96) == expected
    assert gabrat(*striped_square(20, 3), sigma=9) == expected
    assert gabrat(*striped_square(20, 3)) != expected


def test_gain_offset_and_threads_do_not_matter():
    scene, mask = striped_square(10)
    for same in (1e-100 * scene, -1e100 * scene, scene + 1e9):
        assert gabrat(same, mask) == pytest.approx(gabrat(scene, mask), abs=1e-4)
    assert gabrat(scene, mask, threads=1) == gabrat(scene, mask, threads=3)


def test_no_outline_is_one_half():
    assert gabrat(np.full(SHAPE, 1000.0), disk()) == 0.5
    assert gabrat(texture(), disk(70)) == pytest.approx(0.5, abs=0.05)


def test_surround_and_ignore_choose_stretches_of_outline():
    mask, left = disk(40), np.indices(SHAPE)[1] < 110
    scene = np.where(left, mask, 0.1 * texture()[..., 1])
    assert gabrat(scene, mask, surround=ndimage.binary_erosion(left, iterations=12)) < 0.05
    assert gabrat(scene, mask, ignore=~left) < 0.05
    assert gabrat(scene, mask, ignore=left) > 0.4


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"sigma": 0}, "from 0.5 to 1000"),
        ({"angles": 5}, "even divisor"),
        ({"angles": 0}, "even divisor"),
        ({"ignore": disk(3)}, "no outline"),
        ({"pixels_per_degree": 1e9}, "no outline"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(ValueError, match=message):
        gabrat(texture(), disk(), **keywords)
