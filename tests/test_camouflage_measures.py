"""The standard measures and the receptor-noise model, on patterns with known answers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from skimage import color, data

from oracles.granularity import exact_spectrum
from striate.camouflage import PATTERN_SIZES, Eye, receptor_contrasts, standard_measures

Y, X = np.mgrid[-150:150, -200:200] + 0.5
RADIUS = np.hypot(X, Y)
DISC = RADIUS < 50
PHOTOGRAPH = data.coffee()[:300, :400]


def with_lightness(lightness):
    """Linear light that has this L*, which must be over 8."""
    return ((lightness + 16) / 116) ** 3


def columns(lightness, mask=DISC, largest_size=None):
    return standard_measures(with_lightness(lightness), mask, encoding="linear").columns(
        largest_size
    )


def test_granularity_is_imagejs():
    """ImageJ 1.53t's own band-pass filter gave these for the same cut-out."""
    imagej = [4.6941, 5.4984, 6.103, 6.3388, 5.9994, 5.0802, 4.0004, 3.0884, 2.3267, 1.6561, 1.177]
    gravel, oval = data.gravel()[:300, :400], np.hypot(Y / 150, X / 200) < 1
    assert_allclose(exact_spectrum(gravel, oval, PATTERN_SIZES[:11]), imagej, rtol=0.002)
    scene, mask = np.pad(with_lightness(10 + gravel / 4), 9, "edge"), np.pad(oval, 9)
    found = standard_measures(scene, mask, encoding="linear").target.spectrum
    assert_allclose(np.multiply(found[:11], 4), imagej, rtol=0.002)


@pytest.mark.parametrize("mask", [DISC, np.abs(X - 2 * Y) + RADIUS / 9 < 14, RADIUS < 4])
def test_every_region_matches_a_direct_formula(mask):
    found, lab = standard_measures(PHOTOGRAPH, mask), color.rgb2lab(PHOTOGRAPH)
    reach = np.hypot(np.abs(X) + 0.5, np.abs(Y) + 0.5)[mask].max()
    regions = {"target": mask, "near": (2 * reach >= RADIUS) & ~mask, "background": ~mask}
    for name, inside in regions.items():
        own, exact = found.regions[name], exact_spectrum(lab[..., 0], inside, PATTERN_SIZES)
        assert_allclose(own.means, lab[inside].mean(axis=0), atol=0.01)
        assert_allclose(own.deviations, lab[inside].std(axis=0), atol=0.01)
        assert_allclose(own.spectrum, exact, atol=0.02 * exact.max())
    difference = color.deltaE_cie76(lab[mask].mean(axis=0), lab[~mask].mean(axis=0))
    assert found.columns()["background_delta_E"] == pytest.approx(difference, abs=0.02)


@pytest.mark.parametrize("size", [4, 8, 16])
def test_stripes_peak_at_their_size_with_a_quarter_of_their_deviation(size):
    stripes = 20 * np.sin(2 * np.pi * (0.8 * X + 0.6 * Y) / (2.402 * size))
    found = columns(50 + (RADIUS < 140) * stripes, RADIUS < 140)
    assert found["target_peak_size"] == size
    assert found["target_peak_energy"] == pytest.approx(20 / np.sqrt(2) / 4, rel=0.05)
    assert found["target_peak_share"] == found["target_peak_energy"] / found["target_total_energy"]
    assert found["near_pattern_energy_difference"] == pytest.approx(
        found["target_total_energy"], abs=0.01
    )


def test_an_outline_is_no_pattern():
    found = columns(np.where(DISC, 80.0, 30.0))
    assert found["target_total_energy"] < 1e-3 and np.isnan(found["target_peak_size"])
    assert found["near_luminance_distribution_difference"] == 2
    assert found["near_delta_L"] == pytest.approx(50, abs=1e-3) and found["gabrat_L"] < 0.25
    half = columns(np.where(DISC & (X > 0), 80.0, 30.0))
    assert half["near_luminance_distribution_difference"] == pytest.approx(1)
    assert half["near_contrast_difference"] == pytest.approx(25, abs=1e-3)


def test_a_sample_of_the_background_matches_it(rng):
    found = columns(rng.uniform(20, 80, X.shape))
    assert found["near_pattern_energy_difference"] < 0.05 * found["near_total_energy"]
    assert found["near_delta_E"] < 0.5 and found["gabrat_L"] == pytest.approx(0.5, abs=0.05)


def test_the_sample_of_a_large_background_stands_for_it():
    scene = np.pad(data.coffee(), ((0, 1000), (0, 1400), (0, 0)), "symmetric")
    mask = np.pad(DISC, ((0, 1100), (0, 1600)))
    found = standard_measures(scene, mask).background
    lab = np.pad(color.rgb2lab(data.coffee()), ((0, 1000), (0, 1400), (0, 0)), "symmetric")
    exact = exact_spectrum(lab[..., 0], ~mask, PATTERN_SIZES[::4])
    assert_allclose(found.spectrum[::4], exact, rtol=0.05)
    assert_allclose(found.means, lab[~mask].mean(axis=0), atol=0.5)


def test_a_grey_card_undoes_a_cast_and_what_is_ignored_has_no_effect():
    card, twig = (X < -150) & (Y < -100), np.abs(X - 20) < 4
    light = np.where(card[..., None], 0.18, ((PHOTOGRAPH / 255 + 0.055) / 1.055) ** 2.4)
    expected = standard_measures(light, DISC, encoding="linear", ignore=card | twig).columns()
    cast = np.where(twig[..., None], [np.nan, 9, 0], light * [900, 500, 200])
    found = standard_measures(cast, DISC, encoding="linear", standard=card).columns()
    assert found == pytest.approx(expected, abs=1e-3)
    with pytest.raises(ValueError, match="overexposed"):
        standard_measures(np.where(card[..., None], 255, PHOTOGRAPH), DISC, standard=card)


@pytest.mark.parametrize("level", ["baseline", "avx2", "avx512"])
def test_every_instruction_set_agrees(level, python, tmp_path):
    np.savez(path := tmp_path / "scene.npz", scene=PHOTOGRAPH, mask=DISC)
    code = f"""import numpy, striate
print(*striate.camouflage.standard_measures(**numpy.load({str(path)!r})).columns().values())"""
    expected = list(standard_measures(PHOTOGRAPH, DISC, threads=1).columns().values())
    assert_allclose(np.array(python(code, STRIATE_SIMD=level).split(), float), expected, atol=1e-3)


def test_receptor_noise_equals_the_formulas_for_two_three_and_four_cones(rng):
    first, second = rng.uniform(0.1, 1, (2, 4))
    (a, b, c, d), (p, q, r, s) = np.log(first / second), (weber := [0.1, 0.07, 0.06, 0.05])
    two = (a - b) ** 2 / (p**2 + q**2)
    three = ((p * (c - b)) ** 2 + (q * (c - a)) ** 2 + (r * (a - b)) ** 2) / (
        (p * q) ** 2 + (p * r) ** 2 + (q * r) ** 2
    )
    pairs = [
        p * q * (d - c),
        p * r * (d - b),
        p * s * (c - b),
        q * r * (d - a),
        q * s * (c - a),
        r * s * (b - a),
    ]
    four = np.sum(np.square(pairs)) / np.sum(
        np.square([p * q * r, p * q * s, p * r * s, q * r * s])
    )
    for n, squared in (2, two), (3, three), (4, four):
        assert Eye(weber[:n]).colour_difference(first[:n], second[:n]) == pytest.approx(
            squared**0.5
        )
    assert Eye(weber).colour_difference(first, 3 * first) < 1e-12


def test_acuity_blurs_a_target_into_its_background():
    """Bars at the limit of acuity keep exp(-3.56) of their fundamental."""
    wave = np.cos(2 * np.pi * X / 40)
    catches, bars = np.dstack([1 + 0.5 * wave, 1 + 0 * X, 2 + wave]), (wave > 0) & (np.abs(Y) < 99)
    sharp, blurred = (
        receptor_contrasts(catches, bars, Eye([0.05, 0.1], 0.2, 2, acuity), pixels_per_degree=80)
        for acuity in (None, 2)
    )
    ratio = np.log(sharp["target_catch_0"] / sharp["background_catch_0"])
    assert sharp["background_colour_jnd"] == pytest.approx(ratio / np.hypot(0.05, 0.1), rel=1e-4)
    assert sharp["background_luminance_jnd"] == pytest.approx(ratio / 0.2, rel=1e-4)
    kept = (blurred["target_catch_0"] - 1) / (sharp["target_catch_0"] - 1)
    assert kept == pytest.approx(np.exp(-3.56), rel=0.02)
    with pytest.raises(ValueError, match="needs a scale"):
        receptor_contrasts(catches, bars, Eye([0.05] * 3, acuity=2))
