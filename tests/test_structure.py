"""Basic image features and GTT classes, against their formulas on SciPy's jet."""

from types import SimpleNamespace

import matplotlib.pyplot as plt
import numpy as np
import pytest

from oracles.jets import numpy_bifs, scipy_jet, searched_classes
from striate import basic_image_features, bif
from striate.gtt import classify, plot_classes

Y, X = np.mgrid[-20:21, -20:21].astype(float)
CLASSIFIERS = [basic_image_features, classify]


def bump(x):
    return np.exp(-(x**2) / 8)


def along(degrees):
    return X * np.cos(np.radians(degrees)) + Y * np.sin(np.radians(degrees))


@pytest.mark.parametrize(("sigma", "flatness"), [(1.2, 0), (2.5, 0.1), (6, 0.03)])
def test_labels_follow_the_formulas(rng, sigma, flatness):
    image = rng.random((45, 301))
    exact = scipy_jet(image, sigma)
    expected = numpy_bifs(exact, sigma, flatness)
    assert len(np.unique(expected)) == (7 if flatness else 6)
    assert (basic_image_features(image, sigma, flatness) != expected).mean() < 3e-4
    expected = searched_classes(exact, sigma, flatness=flatness, directions=360)
    assert (classify(image, sigma, flatness=flatness) != expected).mean() < 2e-3


@pytest.mark.parametrize("transitions", [(-0.4, 1.3), (0.1, 0.5), (-np.pi / 2, np.pi / 2)])
def test_a_model_moves_the_transitions(rng, transitions):
    image = rng.random((50, 50))
    found = classify(image, 2, SimpleNamespace(transitions=transitions))
    assert (found != searched_classes(scipy_jet(image, 2), 2, transitions)).mean() < 2e-3


@pytest.mark.parametrize(
    ("image", "feature", "gtt_class"),
    [
        (0 * X + 1000, "flat", 0),
        (np.tanh(along(30)), "slope", 1),
        (along(45), "slope", 1),
        (-bump(X) * bump(Y), "dark blob", 3),
        (bump(X) * bump(Y), "light blob", 2),
        (-bump(along(70)), "dark line", 3),
        (bump(X), "light line", 2),
        (X**2 - 0.9 * Y**2, "saddle", 3),
    ],
)
def test_ideal_shapes(image, feature, gtt_class):
    assert bif.CLASSES[basic_image_features(image, 2)[20, 20]] == feature
    assert classify(image, 2)[20, 20] == gtt_class


@pytest.mark.parametrize("error", [-20, 0, 20])
@pytest.mark.parametrize("degrees", range(0, 360, 45))
def test_orientations(degrees, error):
    def name(image):
        return bif.ORIENTED_CLASSES[basic_image_features(image, 2, oriented=True)[20, 20]]

    u, v = along(degrees + error), along(degrees + error + 90)
    assert name(u) == f"slope {degrees}°"
    assert name(bump(u)) == f"light line {degrees % 180}°"
    assert name(-bump(u)) == f"dark line {degrees % 180}°"
    assert name(u**2 - v**2) == f"saddle {degrees % 180}°"


def test_oriented_labels_refine_the_plain_ones(rng):
    image = rng.random((99, 99))
    oriented = basic_image_features(image, 1, 0.2, oriented=True)
    assert len(np.unique(oriented)) == 23
    plain = np.repeat(range(7), (1, 8, 1, 1, 4, 4, 4))[oriented]
    np.testing.assert_array_equal(plain, basic_image_features(image, 1, 0.2))


@pytest.mark.parametrize("flatness", [0, 0.02])
def test_columns_count_the_labels_at_four_scales(rng, flatness):
    images = rng.random((5, 70, 90))
    labels = np.array([basic_image_features(images[3], s, flatness) for s in (1, 2, 4, 8)])
    expected = np.histogramdd(labels.reshape(4, -1).T, [np.arange(0.5, 7)] * 4)[0]
    assert expected.sum() > 100
    np.testing.assert_array_equal(bif.bif_columns(images, 1, flatness)[3], expected.ravel())
    assert not bif.bif_columns(np.ones((9, 9))).any()


@pytest.mark.parametrize("classifier", CLASSIFIERS)
class TestEitherClassifier:
    @pytest.mark.parametrize(("gain", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e8), (3, -50)])
    def test_gain_and_offset_change_nothing(self, rng, classifier, gain, offset):
        image = rng.random((60, 60))
        assert (classifier(gain * image + offset, 2) != classifier(image, 2)).mean() < 1e-3

    @pytest.mark.parametrize("sigma", [1, 5])
    def test_labels_turn_with_the_image(self, rng, classifier, sigma):
        image = rng.random((48, 80))
        for move in (np.rot90, np.transpose, np.flipud):
            assert (classifier(move(image), sigma) != move(classifier(image, sigma))).mean() < 1e-3

    @pytest.mark.parametrize("sigma", [0.5, 2, 4, 9])
    def test_blank_regions_are_flat(self, classifier, sigma):
        image = np.full((260, 260), 0.3)
        image[130:, 130:] = 0.9
        labels = classifier(image, sigma)
        far = 130 - int(6.5 * max(sigma, 1))
        assert not labels[:far].any()
        assert not labels[-far:, -far:].any()
        assert labels[-1, 130] == labels[130, -1] == 1

    def test_batches_threads_and_out(self, rng, classifier):
        images = rng.integers(0, 256, (5, 301, 257, 3), np.uint8)
        out = np.empty((5, 301, 257), np.uint8)
        assert classifier(images, 1.5, out=out, threads=2) is out
        np.testing.assert_array_equal(out[4], classifier(images[4], 1.5, threads=3))
        assert classifier([[7.0]], 1).tolist() == [[0]]

    def test_refusals(self, classifier):
        with pytest.raises(ValueError, match="flatness is -1"):
            classifier(X, 1, flatness=-1)
        with pytest.raises(ValueError, match=r"from 0\.5"):
            classifier(X, 0)
        with pytest.raises(ValueError, match="row 0, column 1"):
            classifier([[0, np.inf]], 1)


def test_bad_models_are_refused():
    for transitions in [(0.85, -0.97), (np.nan, 1), (-55, 49)]:
        with pytest.raises(ValueError, match="transitions"):
            classify(X, 1, SimpleNamespace(transitions=transitions))
    with pytest.raises(TypeError, match="fit_templates"):
        classify(X, 1, "model.npz")


@pytest.mark.parametrize("level", ["baseline", "avx2"])
def test_other_instruction_sets_agree(python, level):
    code = """
import numpy as np, striate
from oracles.jets import numpy_bifs, scipy_jet, searched_classes
from striate.gtt import classify
image = np.random.default_rng(0).random((67, 99))
for sigma in (1.5, 5, 31):
    exact = scipy_jet(image, sigma)
    error = np.abs(striate.jet(image, sigma) - exact).max((1, 2)) / np.abs(exact).max((1, 2))
    assert error.max() < 1e-4
    assert (striate.basic_image_features(image, sigma) != numpy_bifs(exact, sigma)).mean() < 1e-3
    assert (classify(image, sigma) != searched_classes(exact, sigma, directions=360)).mean() < 2e-3
"""
    python(code, STRIATE_SIMD=level)


def test_legends_match_the_picture():
    plots = [(bif.plot, 7), (plot_classes, 4), (lambda a: bif.plot(a, oriented=True), 23)]
    for plot, count in plots:
        (ax,) = plot(np.arange(count)[None]).axes
        keys = [patch.get_facecolor() for patch in ax.get_legend().get_patches()]
        assert len(set(keys)) == count
        np.testing.assert_allclose(ax.images[0].get_array()[0] / 255, keys, atol=0.005)
    with pytest.raises(ValueError, match="oriented=True"):
        bif.plot([[22]])
    plt.close("all")


@pytest.mark.parametrize("flatness", [1e3, 1e13, 1e300])
def test_a_huge_flatness_leaves_nothing(rng, flatness):
    assert not classify(rng.random((40, 40)), 2, flatness=flatness).any()
