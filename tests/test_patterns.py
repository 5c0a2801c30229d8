"""The default `decompose`: patterns with a place."""

import numpy as np
import pytest
import skimage.data
from scipy.ndimage import binary_dilation
from sklearn.metrics import adjusted_rand_score

import mosaics
import striate
import superpositions as scenes
from oracles.log_gabor import exact_responses
from striate.rgff import decompose

ARRANGEMENTS = pytest.mark.parametrize("arrangement", ["regions", "layers"])


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.fixture(scope="module")
def photograph():
    return skimage.data.astronaut()[:300:2, 100:450:2]


@ARRANGEMENTS
@pytest.mark.parametrize("count", [1, 2, 5, 13])
def test_patterns_share_out_the_even_responses(photograph, arrangement, count):
    result = decompose(photograph, count, arrangement=arrangement)
    assert result.patterns.shape == result.presence.shape == (count, 150, 175)
    assert result.arrangement == arrangement and result.presence.min() >= 0
    np.testing.assert_allclose(result.presence.sum(axis=0), 1, atol=1e-5)
    np.testing.assert_allclose(result.filter_shares.sum(axis=0), 1, atol=1e-5)
    np.testing.assert_array_equal(result.regions, result.presence.argmax(axis=0))
    np.testing.assert_array_equal(result.labels, result.filter_shares.argmax(axis=0))
    grey, whole = photograph @ [0.2126, 0.7152, 0.0722] / 255, result.patterns.sum(axis=0)
    np.testing.assert_allclose(whole + result.residual, grey, atol=1e-5)
    seen = exact_responses(grey).real.sum(axis=(0, 1))
    np.testing.assert_allclose(whole * (seen * whole).sum() / (whole**2).sum(), seen, atol=1e-4)
    if arrangement == "regions":
        np.testing.assert_allclose(result.patterns, result.presence * whole, atol=1e-5)
        assert len(np.unique(result.regions)) == count


def test_distances_are_those_of_pooled_energies():
    image = skimage.data.camera()[100:196, 200:328] / 255
    power = abs(exact_responses(image)).reshape(60, 12, 8, 16, 8) ** 2
    expected = 1 - np.corrcoef(np.sqrt(power.mean(axis=(2, 4))).reshape(60, -1))
    np.testing.assert_allclose(decompose(image).distances, expected, atol=5e-3)


@pytest.mark.parametrize(
    "bank",
    [
        striate.LogGaborBank(),
        striate.LogGaborBank((20, 5, 10), 7, 2, 50, "periodic"),
        striate.LogGaborBank((5, 7, 10, 14, 20), 6),
    ],
)
def test_a_pattern_leaves_no_ghost(bank):
    y, x = np.mgrid[:200, :200]
    rings = np.sin(np.hypot(y - 100, x - 100) / 1.6) * np.exp(
        -((np.hypot(y - 100, x - 100) / 70) ** 4)
    )
    result = decompose(rings, bank=bank)
    assert len(result.patterns) == 1 or bank.shape[1] == 6  # so few orientations halve the rings
    assert result.residual.std() < 0.15 * rings.std()


@pytest.mark.parametrize(
    ("family", "least"),
    [
        (scenes.two_shapes, 0.92),
        (scenes.unequal_shapes, 0.92),
        (scenes.three_shapes, 0.92),
        (scenes.shape_on_texture, 0.8),
        (scenes.two_shapes_on_texture, 0.75),
        (scenes.unlike_textures, 0.78),
    ],
)
def test_superposed_sources_come_apart(family, least):
    pairs = map(family, range(600, 624))
    assert np.mean([scenes.separation(decompose(i).patterns, s) for i, s in pairs]) > least


@pytest.mark.parametrize("noise", [0, 0.05])
@pytest.mark.parametrize(
    "waves", [[(9, 0.3)], [(17, 0.13)], [(9, 0.2), (14, 1.1)], [(4, 0.5), (24, 0.5)]]
)
def test_uniform_gratings_give_one_pattern_each(rng, waves, noise):
    y, x = np.mgrid[:240, :240]
    vectors = [np.rint(240 / length * np.array([np.sin(a), np.cos(a)])) for length, a in waves]
    sources = [np.cos(2 * np.pi * (v * y + u * x) / 240) for v, u in vectors]
    image = sum(sources) + rng.normal(0, noise, x.shape)
    patterns = decompose(image, bank=striate.LogGaborBank(boundary="periodic")).patterns
    assert len(patterns) == len(sources)
    assert all(max(correlation(p, source) for p in patterns) > 0.99 for source in sources)


@pytest.mark.parametrize("angle", [0, 0.3, 0.9, 2])
def test_the_seam_at_the_border_is_no_pattern(angle):
    y, x = np.mgrid[:200, :200]
    plaid = [np.cos((x * np.cos(a) + y * np.sin(a)) / 2 + 1) for a in (angle, angle + 1.3)]
    assert [len(decompose(image).patterns) for image in (plaid[0], sum(plaid))] == [1, 2]


def test_a_hue_brings_a_patch_out_of_its_clutter():
    grass = skimage.data.grass()[:256, :256] / 255
    patch = np.hypot(*(np.indices(grass.shape) - [[[150]], [[90]]])) < 25
    scene = grass[..., None] * np.where(patch[..., None], [0.9, 0.62, 0.4], [0.5, 0.75, 0.3])
    result = decompose(scene)
    alone = result.patterns.sum(axis=0) * binary_dilation(patch, iterations=2)
    assert result.arrangement == "regions"
    assert max(correlation(pattern, alone) for pattern in result.patterns) > 0.85
    in_grey = decompose(scene @ [0.2126, 0.7152, 0.0722])  # the control
    assert max(correlation(pattern, alone) for pattern in in_grey.patterns) < 0.5


def test_regions_follow_a_mosaic():
    textures = mosaics.grey_textures()
    pairs = (mosaics.mosaic(seed, textures) for seed in range(600, 612))
    scores = [
        adjusted_rand_score(labels[::4, ::4].ravel(), decompose(image).regions[::4, ::4].ravel())
        for image, labels in pairs
    ]
    assert np.mean(scores) > 0.7


@pytest.mark.parametrize("shape", [(200, 200), (200, 200, 3)])
def test_noise_has_no_regions(rng, shape):
    assert len(decompose(rng.random(shape), arrangement="regions").patterns) == 1


@pytest.mark.parametrize("name", ["camera", "astronaut", "coffee", "chelsea", "rocket"])
def test_a_photograph_is_parted_into_regions(name):
    result = decompose(getattr(skimage.data, name)()[::2, ::2])
    assert result.arrangement == "regions" and 3 <= len(result.patterns) <= 8


def test_a_flip_a_shift_and_noise_keep_the_patterns(rng, photograph):
    turned = decompose(photograph[:, ::-1]).patterns[..., ::-1]
    np.testing.assert_allclose(turned, decompose(photograph).patterns, atol=1e-3)
    images = [scenes.shape_on_texture(seed)[0] for seed in range(600, 605)]
    images += [mosaics.mosaic(seed, mosaics.grey_textures())[0] for seed in range(600, 605)]
    kept = []
    for image in images:
        plain = decompose(image[:, 1:]).patterns
        noisy = image[:, 1:] + rng.normal(0, 0.02 * image.std(), image[:, 1:].shape)
        for first, second in (
            (plain[..., :-1], decompose(image[:, :-1]).patterns[..., 1:]),
            (plain, decompose(noisy).patterns),
        ):
            matches = [max(correlation(one, other) for other in second) for one in first]
            kept.append(len(first) == len(second) and min(matches) > 0.9)
    assert np.mean(kept) >= 0.85


def test_a_grey_mosaic_of_unequal_contrasts_is_told_from_a_superposition():
    grass, gravel = mosaics.grey_textures()[1:3]
    faint = 0.5 * (gravel - gravel.mean()) + grass.mean()
    pieced = mosaics.mosaic(600, [grass, faint, skimage.data.moon() / 255])[0]
    assert decompose(pieced).arrangement == "regions"
    assert decompose(scenes.two_shapes_on_texture(600)[0]).arrangement == "layers"


def test_a_missing_area_is_no_region():
    image, labels = mosaics.mosaic(600, mosaics.grey_textures()[:2])
    missing = np.hypot(*np.indices(image.shape)) < 90
    result = decompose(np.ma.MaskedArray(image, missing))
    assert adjusted_rand_score(labels[~missing], result.regions[~missing]) > 0.85


def test_a_large_image_gets_coarser_octaves():
    assert decompose(np.zeros((1200, 1200), np.uint8)).bank.wavelengths[-2:] == (48, 96)
    assert decompose(np.zeros((1000, 1000), np.uint8)).bank == striate.LogGaborBank()
