import numpy as np
import pytest
from skimage import data

from oracles.log_gabor import exact_responses
from striate import LogGaborBank

STATISTICS = {
    "mean": np.mean,
    "std": np.std,
    "rms": lambda values, axis: np.sqrt(np.mean(values**2, axis=axis)),
    "max": np.max,
}


def pooled_exactly(energy, cell, mask, reduce):
    tops, lefts = (range(0, side, step) for side, step in zip(mask.shape, cell, strict=True))
    pooled = np.full((5, 12, len(tops), len(lefts)), np.nan)
    for i, top in enumerate(tops):
        for j, left in enumerate(lefts):
            window = np.s_[..., top : top + cell[0], left : left + cell[1]]
            if mask[window].any():
                pooled[..., i, j] = reduce(energy[window][..., mask[window]], axis=-1)
    return pooled


@pytest.mark.parametrize("boundary", ["reflect", "periodic"])
@pytest.mark.parametrize("cell", [(16, 16), (5, 7), (40, 3), (500, 500)])
@pytest.mark.parametrize("masked", [False, True])
def test_matches_pooling_the_exact_maps(boundary, cell, masked, rng):
    image = rng.random((53, 70))
    mask = np.ones(image.shape, bool)
    if masked:
        mask = rng.random(image.shape) < 0.7
        mask[:20, :20] = False
    found = LogGaborBank(boundary=boundary).pooled_energy(
        image, cell, mask=mask if masked else None, statistic=list(STATISTICS)
    )
    energy = np.abs(exact_responses(image, boundary))
    for statistic, reduce in zip(found, STATISTICS.values(), strict=True):
        expected = pooled_exactly(energy, cell, mask, reduce)
        np.testing.assert_allclose(statistic, expected, rtol=1e-3, atol=1e-4 * energy.max())


def test_whole_image_single_pixels_and_batches(rng):
    bank, images = LogGaborBank(), rng.random((9, 20, 35))
    energy = bank.energy(images)
    np.testing.assert_allclose(bank.pooled_energy(images, None), energy.mean((3, 4)), rtol=1e-5)
    np.testing.assert_allclose(bank.pooled_energy(images, 1), energy, rtol=1e-6)
    both = bank.pooled_energy(images, None, statistic=("max", "mean"))
    np.testing.assert_allclose(both[0], energy.max((3, 4)), rtol=1e-6)


def test_threads_change_nothing(rng):
    bank, image = LogGaborBank(), rng.random((150, 90))
    alone = bank.pooled_energy(image, 24, statistic=("mean", "std"), threads=1)
    for threads in 2, 3, 50:
        found = bank.pooled_energy(image, 24, statistic=("mean", "std"), threads=threads)
        assert np.array_equal(found, alone)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cell": 0}, "1 pixel or more"),
        ({"statistic": "median"}, "choose from mean, std"),
        ({"mask": np.zeros((8, 8))}, "mask is empty"),
        ({"mask": np.ones((8, 9))}, r"size \(8, 9\)"),
        ({"mask": np.arange(64).reshape(8, 8)}, "which label"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        LogGaborBank().pooled_energy(np.eye(8), **options)


@pytest.mark.parametrize("boundary", ["reflect", "periodic"])
@pytest.mark.parametrize("bank", [{}, {"orientations": 2, "wavelengths": (2, 30)}])
def test_sampled_statistics_are_within_one_percent(boundary, bank):
    bank, names = LogGaborBank(**bank, boundary=boundary), ("mean", "std", "rms")
    for image in data.coins(), data.text(), data.horse(), data.brick()[:67, :131], data.page()[:9]:
        found = bank.pooled_energy(image, None, statistic=names, sampled=True, threads=3)
        np.testing.assert_allclose(found, bank.pooled_energy(image, None, statistic=names), 0.01)
        alone = bank.pooled_energy(image, None, statistic=names, sampled=True, threads=1)
        assert np.array_equal(found, alone)


@pytest.mark.parametrize("option", [{"cell": 4}, {"statistic": "max"}, {"mask": np.eye(8)}])
def test_sampling_refuses_what_it_cannot_estimate(option):
    with pytest.raises(ValueError, match="no cells, mask or max"):
        LogGaborBank().pooled_energy(np.eye(8), **{"cell": None, **option}, sampled=True)
