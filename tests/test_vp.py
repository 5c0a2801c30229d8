import pickle

import numpy as np
import pytest
import skimage.data
from scipy import ndimage
from scipy.stats import spearmanr

from oracles import rgff as oracle
from oracles.log_gabor import exact_responses
from striate.rgff import FEATURES
from striate.target import vp, vp_comparison, vp_subsets

METHODS = pytest.mark.parametrize("method", ["default", "published"])
Y, X = np.mgrid[:96, :112]
TARGETS = {
    "disk": np.hypot(Y - 50, X - 60) < 9,
    "stripes": np.sin(X / 1.5) * np.exp(-((Y - 40) ** 2 + (X - 45) ** 2) / 150),
}


def background(name):
    if name in ("plain", "noise"):
        return 0.5 + (name == "noise") * np.random.default_rng(0).normal(0, 0.02, X.shape)
    return getattr(skimage.data, name)()[300:396, 300:412] / 255


@pytest.fixture(scope="module")
def pair():
    empty = background("gravel")
    return empty + 0.3 * TARGETS["disk"], empty


def saturated_patterns(scene, empty, result):
    """Each pattern's filters after equation 24, in both images, and then all active filters'."""
    labels = result.labels
    responses = np.array([exact_responses(image) for image in (scene, empty)]) / scene.mean()
    saturated = np.tanh(5 * responses.real) + 1j * np.tanh(5 * responses.imag)
    patterns = [saturated[:, labels == label] for label in range(labels.max() + 1)]
    for filters, *ours in zip(patterns, result.scene_patterns, result.empty_patterns, strict=True):
        np.testing.assert_allclose(ours, abs(filters.sum(axis=1)), atol=1e-4 * ours[0].max())
    return patterns, saturated[:, labels >= 0]


SUBSETS = pytest.mark.parametrize("chosen", [[0, 1], [2, 3], [0, 1, 2, 3, 4]])


@SUBSETS
def test_published_contributions_are_equations_23_to_27(pair, chosen):
    scene, empty = (image[27:70, 35:86] for image in pair)
    result = vp_comparison(scene, empty, features=[FEATURES[k] for k in chosen], method="published")
    patterns, active = saturated_patterns(scene, empty, result)
    gaps = []
    for filters, *ours in zip(patterns, result.scene_patterns, result.empty_patterns, strict=True):
        # Extrema come from the maps just checked, since rounding decides between near ties.
        points, radii = oracle.peaks(ours[0]), map(oracle.radii, ours)
        sums = filters.sum(axis=1)
        shares = abs(sums) / (1 + abs(active).sum(axis=1))
        a, b = (oracle.features(*each, points) for each in zip(sums, shares, radii, strict=True))
        gaps.append(oracle.differences(a, b))
    units = np.hstack(gaps).max(axis=1, keepdims=True)
    cubes = [(gap / units)[chosen].sum(axis=0) ** 3 for gap in gaps]
    expected = [np.cbrt(c.sum()) / len(c) / len(cubes) for c in cubes]
    np.testing.assert_allclose(result.contributions, expected, rtol=2e-3)
    assert result.light == 0


def windows(maps, passes):
    cells = maps.reshape(2, maps.shape[1] // 8, 8, -1, 8).mean(axis=(2, 4))
    for axis in (1, 2) * passes:
        cells = ndimage.convolve1d(cells, [0.25, 0.5, 0.25], axis, mode="nearest")
    return cells.reshape(2, -1)


def masked(values, spread, floor):
    return np.cbrt(np.mean(abs(values[0] - values[1]) ** 3)) / np.hypot(spread, floor)


@SUBSETS
def test_default_contributions_are_the_documented_formula(pair, chosen):
    scene, empty = (image[24:72, 32:88] for image in pair)
    result = vp_comparison(scene, empty, features=[FEATURES[k] for k in chosen])
    patterns, _ = saturated_patterns(scene, empty, result)
    floors = 0.01, 0.006, 0.0015, 0.0004, 0.0015
    for filters, ours in zip(patterns, result.contributions, strict=True):
        u = abs(filters).mean(axis=1) + 0.01
        mean = windows(u, 2)
        variance = windows(u**2, 2) - mean**2
        congruency = windows(abs(filters.mean(axis=1)), 2) / mean
        entropy = np.log(mean) - windows(u * np.log(u), 2) / mean
        features = np.array([congruency, mean, np.sqrt(variance), variance / mean, entropy])
        change = abs(mean[0] - mean[1])
        around = change <= max(change.max() / 10, np.quantile(change, 0.5, method="higher"))
        spreads = features[:, 1, around].std(axis=-1)
        features = np.sort(features)
        features[1] = mean
        expected = sum(masked(features[k], spreads[k], floors[k]) for k in chosen) / len(patterns)
        assert ours == pytest.approx(expected, rel=2e-3)
    light = windows(np.stack([scene, empty]), 4) / scene.mean()
    light /= 1 + light
    expected = 2 * masked(light, light[1].std(), 0.01) * (1 in chosen)
    assert result.light == pytest.approx(expected, 1e-4)


@METHODS
@pytest.mark.parametrize("name", ["plain", "grass"])
def test_identical_scenes_score_zero(name, method):
    assert vp(background(name), background(name), method=method) == 0
    assert vp(np.zeros((1, 1)), np.zeros((1, 1)), method=method) == 0


@METHODS
@pytest.mark.parametrize("gain", [1e-30, 0.37, 1e30])
def test_exposure_does_not_matter(pair, method, gain):
    scaled = vp(pair[0] * gain, pair[1] * gain, method=method)
    assert scaled == pytest.approx(vp(*pair, method=method), rel=1e-3)


@pytest.mark.parametrize("name", ["plain", "noise", "grass", "brick", "camera"])
@pytest.mark.parametrize("target", TARGETS)
def test_it_rises_with_contrast(name, target):
    empty, contrasts = background(name), np.linspace(0.03, 0.4, 10)
    scores = [vp(empty + contrast * TARGETS[target], empty) for contrast in contrasts]
    assert spearmanr(contrasts, scores).statistic >= 0.95


@pytest.mark.parametrize("name", ["grass", "gravel", "brick"])
def test_it_rises_as_another_texture_fades_in(name):
    empty, opacities = background(name), np.linspace(0.1, 1, 10)
    change = (background("camera") - empty) * (np.hypot(Y - 50, X - 60) < 20)
    scores = [vp(empty + opacity * change, empty) for opacity in opacities]
    assert spearmanr(opacities, scores).statistic >= 0.95


@METHODS
def test_subsets_equal_separate_calls_on_any_threads(pair, method):
    scores = vp_subsets(*pair, method=method, threads=3)
    assert len(set(scores.values())) == 31
    for subset in list(scores)[::6]:
        assert scores[subset] == vp(*pair, features=subset, method=method, threads=1)


def test_the_detector_finds_the_target_and_nothing_without_it():
    empty = background("grass")
    result = pickle.loads(pickle.dumps(vp_comparison(empty + 0.6 * TARGETS["disk"], empty)))
    found, false_alarms = result.detections() > 0
    assert found[np.hypot(Y - 50, X - 60) < 13].sum() > 0.9 * found.sum() > 10 * false_alarms.sum()
    assert len(result.plot().axes) == 2 * (2 + len(result.contributions))


@pytest.mark.parametrize("viewing", [{}, {"pixels_per_degree": 32}])
def test_a_target_that_differs_in_colour_alone_is_seen_and_placed(viewing):
    empty = np.dstack([background("gravel")] * 3)
    scene = empty + TARGETS["disk"][..., None] * [0.2, -0.2 * 0.2126 / 0.7152, 0]
    result = vp_comparison(scene, empty, **viewing)
    assert result.light > 1 > 1e3 * vp(scene, empty, features="phase", **viewing)
    assert result.place[TARGETS["disk"]].mean() > 0.7 and result.place.mean() < 0.2


def test_colour_without_chroma_scores_as_grey(pair):
    assert vp(*(np.dstack([one] * 3) for one in pair)) == pytest.approx(vp(*pair), rel=1e-4)


def test_what_is_ignored_does_not_count(pair):
    card = (Y < 15) & (X < 30)
    marked = [np.where(card, value, image) for value, image in zip((1, 0), pair, strict=True)]
    assert vp(*marked, ignore=card) == pytest.approx(vp(*pair, ignore=card), rel=1e-3)
    assert vp(*marked) > 1.5 * vp(*pair)


def test_a_large_ignored_area_is_not_taken_for_clutter():
    empty = 0.5 + np.random.default_rng(0).normal(0, 0.08, (192, 224))
    scene = empty + 0.2 * np.pad(TARGETS["disk"], ((0, 96), (0, 112)))
    ruler, table = (np.indices(empty.shape)[1] > column for column in (200, 140))
    expected = vp(scene, empty, ignore=ruler)
    assert vp(scene, empty, ignore=table) == pytest.approx(expected, rel=0.1)
    assert vp(np.where(table, 0.5, scene), np.where(table, 0.5, empty)) < 0.8 * expected


def test_a_target_on_black_and_tiny_scenes_are_finite(rng):
    assert 0 < vp(TARGETS["disk"], np.zeros(X.shape)) < np.inf
    for shape in ((1, 2), (2, 64), (4, 4)):
        assert 0 <= vp(rng.random(shape), rng.random(shape)) < np.inf


@pytest.mark.parametrize(
    ("scene", "empty", "message"),
    [
        (np.eye(8), np.eye(9), "size"),
        (np.eye(2), np.diag([1, np.nan]), "row 1, column 1"),
        (np.eye(8) - 1, np.eye(8), "mean is positive"),
        (np.ones((8, 8)), np.eye(8), "comes first"),
    ],
)
def test_bad_input_is_named(scene, empty, message):
    with pytest.raises(ValueError, match=message):
        vp(scene, empty)
