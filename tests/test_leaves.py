"""Dead leaves, against disks drawn by NumPy and blurred by SciPy."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from scipy.stats import kstest

from striate import gtt
from striate._core import leaves as core


@pytest.mark.parametrize(("shape", "spread"), [((40, 53), 0.8), ((1, 30), 0.3), ((25, 2), 3)])
def test_leaves_are_blurred_disks(rng, shape, spread):
    leaves = rng.uniform([-10, -10, 1, 0], [60, 50, 15, 1], (60, 4))
    y, x = (np.indices(np.multiply(shape, 3)) - 1) / 3
    fine = np.full(y.shape, 0.5)
    for centre_x, centre_y, radius, grey in leaves:
        fine[np.hypot(x - centre_x, y - centre_y) < radius] = grey
    expected = gaussian_filter(fine, np.sqrt(9 * spread**2 - 1 / 12), truncate=8)[1::3, 1::3]
    found = np.empty(shape, np.float32)
    core.paint(leaves, spread, 0, 0, found, 2)
    np.testing.assert_allclose(found, expected, atol=5e-4)


def test_noise_is_white_and_gaussian():
    noise = (gtt.dead_leaves((300, 601), noise=0.1) - gtt.dead_leaves((300, 601), noise=0)) / 0.1
    assert kstest(noise.ravel(), "norm").pvalue > 0.01
    assert 4 < np.abs(noise).max() < 6
    for axis in 0, 1:
        assert abs(np.mean(noise * np.roll(noise, 1, axis))) < 0.01


def test_only_the_seed_changes_the_scene():
    scene = gtt.dead_leaves((90, 70), threads=1)
    np.testing.assert_array_equal(gtt.dead_leaves((90, 70), threads=3), scene)
    assert np.abs(gtt.dead_leaves((90, 70), seed=1) - scene).mean() > 0.1
    assert 0.08 < scene.min() < scene.max() < 0.92
