"""Gaussian jets, against SciPy in float64 and against calculus."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
import skimage.data
from scipy.ndimage import gaussian_filter1d

from oracles.jets import scipy_jet
from oracles.pixel_features import scipy_derivative
from striate import basic_image_features, gtt, jet
from striate.jets import derivative_orders


def assert_close(found, expected, tolerance=1e-4):
    """Each term to within `tolerance` of its own largest value."""
    assert found.shape == expected.shape
    for term, (ours, theirs) in enumerate(zip(found, expected, strict=True)):
        assert np.abs(ours - theirs).max() <= tolerance * np.abs(theirs).max(), term


@pytest.mark.parametrize("sigma", [1.2, 2, 3.7, 3.75, 5.7, 9, 16])
@pytest.mark.parametrize("shape", [(67, 101), (128, 48)])
def test_matches_scipy_to_fourth_order(rng, shape, sigma):
    image = rng.random(shape)
    assert_close(jet(image, sigma, 4), scipy_jet(image, sigma, 4))


@pytest.mark.parametrize(
    ("shape", "sigma"),
    [
        ((9, 2100), 1),
        ((30, 1100), 4),
        ((700, 40), 4),
        ((90, 4500), 17),
        ((150, 4500), 31),
        ((211, 307), 70),
    ],
)
def test_tiles_join_without_seams(rng, shape, sigma):
    image = rng.random(shape)
    assert_close(jet(image, sigma), scipy_jet(image, sigma, truncate=7))


@pytest.mark.parametrize("sigma", [2, 12, 14.9, 15, 22, 29.9, 30, 61, 400, 10_000])
def test_profiles_match_the_fourier_transform(rng, sigma):
    profile = rng.normal(size=100_003)
    doubled = scipy.fft.rfft(np.r_[profile, profile[::-1]])
    w = 2 * np.pi * scipy.fft.rfftfreq(2 * profile.size)
    gains = [(1j * w) ** n * np.exp(-0.5 * (sigma * w) ** 2) for n in range(5)]
    expected = scipy.fft.irfft(doubled * gains)[:, : profile.size]
    assert_close(jet(profile, sigma, 4), expected)


@pytest.mark.parametrize("sigma", [0.5, 0.6, 0.8, 0.99, 1, 1.1])
def test_small_scales_match_the_continuous_gaussian_on_smooth_images(sigma):
    y, x = np.mgrid[:48, :48]
    wave = np.exp(1j * (0.7 * x + 0.5 * y) - 0.5 * sigma**2 * (0.7**2 + 0.5**2))
    expected = np.array([(0.7j**i * 0.5j**j * wave).real for i, j in derivative_orders(4)])
    found = jet(np.cos(0.7 * x + 0.5 * y), sigma, 4)
    assert_close(found[:, 8:-8, 8:-8], expected[:, 8:-8, 8:-8], 1e-4 if sigma != 1 else 5e-4)


@pytest.mark.parametrize(("sigma", "bound"), [(0.5, 0.25), (0.7, 0.13), (0.9, 0.04)])
def test_small_scales_on_a_photograph_are_nearer_the_ideal_than_scipy(sigma, bound):
    """The ideal filters a band-limited image by the continuous Gaussian."""
    image = skimage.data.camera()[100:228, 200:328] / 255
    spectrum = scipy.fft.fft2(np.pad(image, (0, 128), "symmetric"))
    w = 2j * np.pi * scipy.fft.fftfreq(256)
    gains = [w**n * np.exp(0.5 * (sigma * w) ** 2) for n in range(3)]
    ideal = np.array(
        [scipy.fft.ifft2(spectrum * np.outer(gains[j], gains[i])) for i, j in derivative_orders(2)]
    ).real[:, :128, :128]
    ours, theirs = jet(image, sigma), scipy_jet(image, sigma)
    assert_close(ours, ideal, bound)
    assert ((ours - ideal).std(axis=(1, 2)) <= 1.01 * (theirs - ideal).std(axis=(1, 2))).all()


@pytest.mark.parametrize("sigma", [0.5, 0.75, 0.99])
def test_small_scales_are_exact_on_a_quartic(sigma):
    x, v = np.arange(-10.0, 11), sigma**2
    expected = [x**4 + 6 * v * x**2 + 3 * v**2, 4 * x**3 + 12 * v * x, 12 * (x**2 + v), 24 * x]
    assert_close(jet(x**4, sigma, 4)[:, 7:-7], np.array([*expected, 24 + 0 * x])[:, 7:-7])


def test_at_sigma_one_the_second_order_jet_is_scipys(rng):
    image = rng.random((50, 60))
    assert_close(jet(image, 1), scipy_jet(image, 1), 2e-5)


@pytest.mark.parametrize("wild", [1e9, -1e12])
@pytest.mark.parametrize("sigma", [1, 5])
def test_a_wild_pixel_has_no_effect_far_away(rng, sigma, wild):
    image = rng.random((200, 200))
    spoilt = image.copy()
    spoilt[16, 16] = wild
    assert_close(jet(spoilt, sigma)[:, 100:], jet(image, sigma)[:, 100:])
    for labels in (gtt.classify, basic_image_features):
        assert np.mean(labels(spoilt, sigma)[100:] != labels(image, sigma)[100:]) < 2e-4


@pytest.mark.parametrize("sigma", [0.5, 0.7, 1, 2, 3, 5])
def test_each_monomial_has_a_unit_derivative(sigma):
    y, x = np.mgrid[-40:41, -40:41].astype(float)
    for term, (i, j) in enumerate(derivative_orders(2)):
        monomial = x**i * y**j / (math.factorial(i) * math.factorial(j))
        assert jet(monomial, sigma)[term, 40, 40] == pytest.approx(1, abs=1e-4)
    assert not jet(x**2 / 2, sigma)[[2, 4, 5]].any()


@pytest.mark.parametrize("sigma", [0.5, 2, 6, 40, 10_000])
@pytest.mark.parametrize("level", [0, 1000])
def test_a_constant_has_no_derivatives(level, sigma):
    found = jet(np.full((32, 32), level, np.float32), sigma, 4)
    assert (found[0] == level).all()
    assert not found[1:].any()


@pytest.mark.parametrize("sigma", [1, 5, 32])
def test_derivatives_vanish_far_from_a_step(sigma):
    image = np.full((700, 700), 10_000, np.float32)
    image[350:, 350:] += 1
    found = jet(image, sigma)
    assert not found[1:, :20].any()
    assert not found[1:, -20:, -20:].any()
    assert found[1, -1, 350] == pytest.approx(0.4 / sigma, rel=0.1)


@pytest.mark.parametrize(("gain", "offset"), [(1, 1e9), (1e-25, 0), (1e30, -1e31)])
def test_units_and_offsets_cost_no_precision(rng, gain, offset):
    image = rng.random((40, 50))
    assert_close(np.float64(jet(gain * image + offset, 2)[1:]) / gain, jet(image, 2)[1:], 1e-5)


@pytest.mark.parametrize("sigma", [0.5, 2, 6, 33])
def test_linearity_flips_and_transposition(rng, sigma):
    a, b = rng.normal(size=(2, 96, 160))
    found = jet(a, sigma)
    assert_close(jet(2 * a - b, sigma), 2 * found - jet(b, sigma))
    assert_close(jet(a.T, sigma)[[0, 2, 1, 5, 4, 3]].transpose(0, 2, 1), found)
    signs = np.array([1, -1, 1, 1, -1, 1])[:, None, None]
    assert_close(signs * jet(a[:, ::-1], sigma)[..., ::-1], found)


@pytest.mark.parametrize("shape", [(1, 1), (2, 64), (64, 1), (4, 4), (5, 3)])
@pytest.mark.parametrize("sigma", [1.3, 4, 50])
def test_tiny_images(rng, shape, sigma):
    image = rng.random(shape)
    np.testing.assert_allclose(jet(image, sigma), scipy_jet(image, sigma), atol=3e-6)


@pytest.mark.parametrize("dtype", [bool, "u1", "u2", "i8", "f2", "f8", ">f4", ">u2"])
def test_sample_types(dtype):
    step = np.tile(np.arange(24) > 9, (8, 1))
    white = np.iinfo(dtype).max if np.dtype(dtype).kind == "u" else 1
    np.testing.assert_allclose(jet((white * step).astype(dtype), 1), jet(1.0 * step, 1), atol=1e-6)


def test_batches_colour_and_strides(rng):
    images = rng.random((2, 3, 20, 30, 3))[:, ::-1, ::2]
    images.setflags(write=False)
    out = np.empty((2, 3, 3, 10, 30), np.float32)
    assert jet(images, 1.5, 1, out=out) is out
    assert_close(out[1, 2], scipy_jet(images[1, 2] @ [0.2126, 0.7152, 0.0722], 1.5, 1))
    assert jet(np.zeros((0, 8, 8)), 1).shape == (0, 6, 8, 8)


@pytest.mark.parametrize("length", [3, 4, 64])
def test_a_batch_of_profiles_keeps_each_one_apart(rng, length):
    profiles = rng.random((2, 5, length))
    found = jet(profiles + 1e6 * np.arange(5)[:, None], 1.5, profiles=True)
    assert found.shape == (2, 5, 3, length)
    assert_close(found[:, :, 1], gaussian_filter1d(profiles, 1.5, order=1, truncate=8))


@pytest.mark.parametrize("sigma", [1, 5, 40])
def test_threads_change_nothing(rng, sigma):
    image = rng.random((403, 1100), np.float32)
    with ThreadPoolExecutor(3) as pool:
        one, *others = pool.map(lambda n: jet(image, sigma, threads=n), (1, 2, 7))
    assert all(np.array_equal(one, other) for other in others)


@pytest.mark.parametrize(
    ("shape", "sigma", "order", "spacing"),
    [
        ((21, 30, 33), 1.3, 4, 1),
        ((50, 47, 20), 4, 3, 1),
        ((17, 30, 3), 2.5, 2, (2, 1, 1)),
        ((40, 9, 70), 0.4, 2, (0.1, 0.3, 0.02)),
        ((2, 30, 30), 2, 0, 1),
        ((40, 70), 3, 4, (0.5, 2)),
        ((90,), 3, 2, 0.25),
    ],
)
def test_volumes_and_spacings_match_scipy(rng, shape, sigma, order, spacing):
    image, volume = rng.random(shape), len(shape) == 3
    terms = (
        [(n,) for n in range(order + 1)] if image.ndim == 1 else derivative_orders(order, volume)
    )
    expected = np.array([scipy_derivative(image, sigma, term[::-1], spacing) for term in terms])
    assert_close(jet(image, sigma, order, volume=volume, spacing=spacing), expected)


@pytest.mark.parametrize("step", [2.01, 3, 10, 1000])
def test_slices_far_apart_get_finite_differences(rng, step):
    z = np.arange(30)[:, None, None] + np.zeros((4, 5))
    found = jet(np.cos(0.5 * z), 1, 4, volume=True, spacing=(step, 1, 1))
    w = 0.5 / step
    expected = [((1j * w) ** n * np.exp(0.5j * z - w**2 / 2)).real for n in range(5)]
    assert_close(found[[0, 3, 9, 19, 34], 6:-6], np.array(expected)[:, 6:-6])
    noise = rng.normal(size=(200, 1, 1))
    blurred = jet(noise, 1, 0, volume=True, spacing=(step, 1, 1))[0]
    assert 0.7 * noise.std() < blurred.std() <= 1.0001 * noise.std()


def test_batches_of_volumes_on_any_threads(rng):
    volumes = rng.random((30, 2, 90, 60), np.float32)
    out = np.empty((2, 4, 30, 90, 60), np.float32)
    assert jet(volumes, 1.5, 1, volume=True, channel_axis=1, out=out, threads=7) is out
    assert np.array_equal(out[1], jet(volumes[:, 1], 1.5, 1, volume=True, threads=1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(({"sigma": s}, "from 0.5 to 10000") for s in (0.05, 0, -1, np.nan, np.inf, 1e5)),
        ({"order": 5}, "from 0 to 4"),
        ({"image": [[0, 1, 2], [3, 4, np.nan]]}, "row 1, column 2"),
        ({"image": [[0, 1], [np.inf, 0]], "profiles": True}, r"column 0 \(profile 1"),
        ({"image": np.eye(8) * 1e300}, "rescale"),
        ({"image": np.full((8, 8), 1e300)}, "rescale"),
        ({"image": []}, "empty"),
        ({"volume": True}, "slices, rows and columns"),
        ({"volume": True, "profiles": True}, "not both"),
        ({"spacing": (1, 0)}, "spacing is 0"),
        ({"out": np.empty((6, 8, 8))}, "float32"),
    ],
)
def test_refusals_name_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        jet(**{"image": np.eye(8), "sigma": 1, **arguments})


@pytest.mark.parametrize(("gain", "offset"), [(1, 1e5), (1e-28, 0), (1e-32, 0), (1e33, -3e37)])
def test_float32_pixels_lose_nothing_to_float64(rng, gain, offset):
    image = np.float32(gain * rng.random((40, 50)) + offset)
    assert_close(np.float64(jet(image, 2)), np.float64(jet(np.float64(image), 2)), 1e-5)
