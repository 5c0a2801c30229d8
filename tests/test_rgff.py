import pickle
from pathlib import Path

import numpy as np
import pytest
import skimage.data

import striate
import superpositions as scenes
from oracles import rgff as oracle
from oracles.log_gabor import exact_responses
from striate.rgff import FEATURES, Decomposition, decompose

METHODS = pytest.mark.parametrize("method", ["default", "published"])
SMALL_BANK = {"wavelengths": (4, 8), "orientations": 4}


@pytest.fixture(scope="module")
def photograph():
    return skimage.data.camera()[::3, ::4] / 255


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.fixture(scope="module")
def measured():
    """An image, its features as (5, filters, points), and the filter that each point is from."""
    image = np.random.default_rng(1).random((26, 35))
    responses = exact_responses(image, degrees=45, **SMALL_BANK).reshape(8, 26, 35)
    energies = abs(responses)
    own = [oracle.peaks(energy) for energy in energies]
    table = [
        oracle.features(r, e / energies.sum(axis=0), oracle.radii(e), np.concatenate(own))
        for r, e in zip(responses, energies, strict=True)
    ]
    return image, np.swapaxes(table, 0, 1), np.repeat(np.arange(8), list(map(len, own)))


SUBSETS = pytest.mark.parametrize("chosen", [[0], [1], [2], [3], [4], [0, 1], [0, 1, 2, 3, 4]])


@SUBSETS
@pytest.mark.parametrize("exponent", [3, 1.5])
def test_published_distances_are_equations_7_to_11(measured, chosen, exponent):
    image, table, owners = measured
    gaps = oracle.differences(table[:, owners, np.arange(len(owners))][:, None], table)[chosen]
    combined = (gaps / gaps.max(axis=(1, 2), keepdims=True)).sum(axis=0)
    one_way = np.array(
        [np.linalg.norm(combined[:, owners == p], exponent, 1) / sum(owners == p) for p in range(8)]
    )
    result = decompose(
        image,
        features=[FEATURES[k] for k in chosen],
        method="published",
        exponent=exponent,
        bank=striate.LogGaborBank(**SMALL_BANK),
    )
    np.testing.assert_allclose(result.distances, one_way**2 + one_way.T**2, rtol=2e-3)


def test_sampled_peaks_stand_for_all_in_equation_11():
    image = np.random.default_rng(2).random((130, 150))
    energies = abs(exact_responses(image, degrees=45, **SMALL_BANK)).reshape(8, 130, 150)
    shares = energies / energies.sum(axis=0)
    at_peaks = [shares[(..., *oracle.peaks(energy).T)] for energy in energies]
    assert at_peaks[0].shape[1] > 2 * 192  # so that most are left out
    one_way = np.array(
        [np.linalg.norm(own - own[p], 3, axis=1) / own.shape[1] for p, own in enumerate(at_peaks)]
    )
    bank = striate.LogGaborBank(**SMALL_BANK)
    result = decompose(image, features="energy", method="published", bank=bank)
    pairs = np.triu_indices(8, 1)
    ratios = result.distances[pairs] / (one_way**2 + one_way.T**2)[pairs]
    np.testing.assert_allclose(ratios, ratios.mean(), rtol=0.1)  # Max is one factor for all


@SUBSETS
def test_default_distances_are_standardised_mean_squares(measured, chosen):
    image, table, _ = measured
    mean = table.mean(axis=2, keepdims=True)
    scores = (table - mean) / np.hypot(table.std(axis=2, keepdims=True), 0.1 * mean)
    scores[0] = table[0]
    squares = (oracle.differences(scores[:, None], scores[:, :, None]) ** 2).mean(axis=3)
    squares /= np.reshape([np.pi**2 / 12, 2, 2, 2, 2], (5, 1, 1))
    result = decompose(
        image, features=[FEATURES[k] for k in chosen], bank=striate.LogGaborBank(**SMALL_BANK)
    )
    np.testing.assert_allclose(result.distances, squares[chosen].mean(axis=0), rtol=2e-3)


@METHODS
def test_patterns_are_their_filters_even_responses_and_nothing_is_lost(photograph, method):
    result = decompose(photograph, method=method, features="energy")
    assert set(result.labels.ravel()) - {-1} == set(range(len(result.patterns)))
    assert result.distances.shape == ((result.labels >= 0).sum(),) * 2
    even = exact_responses(photograph).real
    for label, pattern in enumerate(result.patterns):
        expected = even[result.labels == label].sum(axis=0)
        gain = (pattern * expected).sum() / (pattern**2).sum()
        assert 0.66 < gain < 0.72
        np.testing.assert_allclose(gain * pattern, expected, atol=1e-4 * abs(even).max())
    np.testing.assert_allclose(result.patterns.sum(axis=0) + result.residual, photograph, atol=1e-6)


@pytest.mark.parametrize(("gain", "offset"), [(1e-25, 0), (1e25, 0), (-3, 1e9)])
def test_gain_and_offset_do_not_change_the_grouping(photograph, gain, offset):
    plain, scaled = decompose(photograph), decompose(gain * photograph + offset)
    np.testing.assert_array_equal(scaled.labels, plain.labels)
    np.testing.assert_allclose(scaled.patterns / gain, plain.patterns, atol=1e-5)


@pytest.mark.parametrize("turn", [np.transpose, np.fliplr, np.flipud, np.rot90])
def test_patterns_turn_with_the_image(photograph, turn):
    expected = [turn(pattern) for pattern in decompose(photograph).patterns]
    np.testing.assert_allclose(decompose(turn(photograph)).patterns, expected, atol=1e-4)


@METHODS
def test_threads_do_not_change_the_result(method):
    image = skimage.data.camera()[:300, :333]
    one, three = (decompose(image, method=method, threads=n) for n in (1, 3))
    np.testing.assert_array_equal(one.distances, three.distances)
    np.testing.assert_array_equal(one.patterns, three.patterns)


@pytest.mark.parametrize("level", ["baseline", "avx2"])
def test_simd_levels_agree(python, level):
    code = (
        "import skimage.data, striate\n"
        "image = skimage.data.coins()[:99, :131]\n"
        "d = striate.rgff.decompose(image, features=striate.rgff.FEATURES)\n"
        "print(d.distances.mean(), *d.labels.ravel())"
    )
    here = decompose(skimage.data.coins()[:99, :131], features=FEATURES)
    there = np.array(python(code, STRIATE_SIMD=level).split(), float)
    np.testing.assert_allclose(there, [here.distances.mean(), *here.labels.ravel()], rtol=1e-3)


def test_only_the_published_method_depends_on_the_seed(photograph):
    def cuts(method):
        return {decompose(photograph, method=method, seed=s).labels.tobytes() for s in (0, 0, 1)}

    assert (len(cuts("default")), len(cuts("published"))) == (1, 2)


@METHODS
@pytest.mark.parametrize("image", [np.zeros((32, 32)), np.full((32, 32), 1000.0), np.ones((1, 1))])
def test_a_constant_image_has_no_patterns(image, method):
    result = decompose(image, method=method)
    assert result.patterns.shape == (0, *image.shape) and result.distances.shape == (0, 0)
    assert (result.labels == -1).all()
    np.testing.assert_array_equal(result.residual, image)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"count": 24},
        {"count": 5, "arrangement": "regions"},
        {"features": FEATURES},
        {"method": "published"},
    ],
)
@pytest.mark.parametrize("shape", [(1, 2), (2, 64), (4, 4), (67, 1), (37, 53)])
def test_tiny_and_degenerate_images_are_finite(rng, shape, options):
    ramp = np.indices(shape).sum(axis=0)
    for image in (rng.random(shape), ramp, ramp % 2, ramp == 0):
        result = decompose(image, **options)
        assert np.isfinite(result.distances).all()
        np.testing.assert_allclose(result.presence.sum(axis=0), len(result.patterns) > 0, atol=1e-5)
        np.testing.assert_allclose(result.patterns.sum(axis=0) + result.residual, image, atol=1e-4)


@METHODS
def test_a_stuck_pixel_stays_in_the_residual(method):
    image, sources = scenes.two_shapes(1)
    stuck = image.copy()
    stuck[5, 5] = 300
    clean, result = (decompose(one, method=method) for one in (image, stuck))
    assert scenes.separation(result.patterns, sources) > 0.99 * scenes.separation(
        clean.patterns, sources
    )
    np.testing.assert_allclose(result.patterns.sum(axis=0) + result.residual, stuck, atol=1e-5)


@pytest.mark.parametrize("fill", [-9999, np.nan])
def test_missing_pixels_make_no_edge(fill):
    image, sources = scenes.two_shapes(1)
    missing = np.indices(image.shape).sum(axis=0) < 60
    holed = np.where(missing, np.float32(fill), image)
    result = decompose(np.ma.MaskedArray(holed, missing))
    assert len(result.patterns) == 2 and scenes.separation(result.patterns, sources) > 0.98
    np.testing.assert_array_equal(np.isnan(result.residual), missing)
    assert result.plot().axes
    with pytest.raises(ValueError, match=r"no-data|NaN"):
        decompose(np.where(np.indices(image.shape)[1] < 30, np.float32(fill), image))


def test_types_and_colour_follow_the_conventions():
    grey = skimage.data.coins()[::2, ::2]
    expected = decompose(grey / 255).patterns
    for same in (grey, (grey * np.uint16(257)).astype(">u2"), np.dstack([grey] * 3)):
        np.testing.assert_allclose(decompose(same).patterns, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (np.diag([1, np.nan]), {}, "row 1, column 1"),
        (np.ones(5), {}, "rows and columns"),
        (np.ones((2, 8, 8)), {}, "one image"),
        (np.eye(8) * 1e200, {}, "float32"),
        (np.full((8, 8), 1e200), {}, "float32"),
        (np.eye(8), {"features": ()}, "one or more of"),
        (np.eye(8), {"features": ("colour",)}, "one or more of"),
        (np.eye(8), {"method": "best"}, "'default' or 'published'"),
        (np.eye(8), {"count": 0}, "from 1 to 24"),
        (np.eye(8), {"count": 2, "method": "published"}, "whole filters"),
        (np.eye(8), {"arrangement": "heaps"}, "'regions' or 'layers'"),
        (np.eye(8), {"bank": striate.LogGaborBank(stride=2)}, "no stride"),
        (np.eye(8), {"bank": striate.LogGaborBank(orientations=(0, 1))}, "number of orientations"),
        (np.eye(8), {"exponent": 0}, "from 1 to 64"),
        (np.eye(8), {"bank": striate.LogGaborBank(orientations=60)}, "at most 256"),
    ],
)
def test_bad_input_is_named(image, options, message):
    with pytest.raises(ValueError, match=message):
        decompose(image, **options)


def test_results_are_saved_and_pickled(photograph, tmp_path):
    result = decompose(photograph, bank=striate.LogGaborBank((4, 9), 5, 1.5, 40, "periodic"))
    result.save(tmp_path / "result.npz")
    for copy in (Decomposition.load(tmp_path / "result.npz"), pickle.loads(pickle.dumps(result))):
        np.testing.assert_equal(vars(copy), vars(result))


@pytest.mark.parametrize("version", [1, 2])
def test_a_file_of_each_format_opens(version):
    path = Path(__file__).parent / "data" / f"decomposition-{version}.npz"
    result = Decomposition.load(path)
    np.testing.assert_array_equal(result.patterns, np.load(path)["patterns"])
    np.testing.assert_allclose(result.presence.sum(axis=0), 1, atol=1e-5)
    np.testing.assert_array_equal(result.regions, result.presence.argmax(axis=0))
    np.testing.assert_allclose(result.patterns.sum(axis=0) + result.residual, np.eye(8), atol=1e-6)
    assert result.bank.shape == result.labels.shape == (2, 4)


def test_whole_filters_take_two_shapes_apart():
    pairs = map(scenes.two_shapes, range(600, 612))
    scores = [scenes.separation(decompose(i, features="energy").patterns, s) for i, s in pairs]
    assert np.mean(scores) > 0.92
