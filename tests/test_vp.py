import pickle

import numpy as np
import pytest
import skimage.data
from scipy.stats import spearmanr

import rgff_oracle as oracle
from peers import exact_responses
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


def equations_23_to_27(scene, empty, result, chosen, published):
    labels = result.labels
    responses = [exact_responses(image)[labels >= 0] / scene.mean() for image in (scene, empty)]
    saturated = [np.tanh(5 * r.real) + 1j * np.tanh(5 * r.imag) for r in responses]
    gaps = []
    for label in range(labels.max() + 1):
        sums = [s[labels[labels >= 0] == label].sum(axis=0) for s in saturated]
        ours = result.scene_patterns[label], result.empty_patterns[label]
        np.testing.assert_allclose(ours, np.abs(sums), atol=1e-4 * ours[0].max())
        # Extrema come from the maps just checked, since rounding decides between near ties.
        points = oracle.peaks(ours[0])
        radii = [oracle.radii(picture if published else ours[0]) for picture in ours]
        shares = [abs(t) / (1 + abs(s).sum(axis=0)) for t, s in zip(sums, saturated, strict=True)]
        a, b = (oracle.features(*each, points) for each in zip(sums, shares, radii, strict=True))
        gap = oracle.differences(a, b)
        gap[[0, 4]] *= 1 if published else a[1] + b[1]
        gaps.append(gap)
    units = np.hstack(gaps).max(axis=1) if published else np.array([np.pi / 2, 0.5, 0.15, 0.1, 0.5])
    cubes = [(gap / units[:, None])[chosen].sum(axis=0) ** 3 for gap in gaps]
    pooled = [np.cbrt(c.sum()) / len(c) if published else np.cbrt(c.mean()) for c in cubes]
    return np.divide(pooled, len(pooled))


@METHODS
@pytest.mark.parametrize("chosen", [[0, 1], [2, 3], [0, 1, 2, 3, 4]])
def test_contributions_are_the_equations(pair, method, chosen):
    scene, empty = (image[27:70, 35:86] for image in pair)
    result = vp_comparison(scene, empty, features=[FEATURES[k] for k in chosen], method=method)
    expected = equations_23_to_27(scene, empty, result, chosen, method == "published")
    np.testing.assert_allclose(result.contributions, expected, rtol=2e-3)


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
    assert len(result.plot().axes) == 2 * (1 + len(result.contributions))


def test_what_is_ignored_does_not_count(pair):
    card = (Y < 15) & (X < 30)
    marked = [np.where(card, value, image) for value, image in zip((1, 0), pair, strict=True)]
    assert vp(*marked, ignore=card) == pytest.approx(vp(*pair, ignore=card), rel=1e-3)
    assert vp(*marked) > 1.5 * vp(*pair)


def test_a_target_on_black_and_tiny_scenes_are_finite(rng):
    assert 0 < vp(TARGETS["disk"], np.zeros(X.shape)) < 100
    for shape in ((1, 2), (2, 64), (4, 4)):
        assert 0 <= vp(rng.random(shape), rng.random(shape)) < 100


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
