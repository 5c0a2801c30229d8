"""Pixel features of images and volumes, against SciPy, LAPACK and scikit-image in float64."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import skimage.data
import skimage.filters
import skimage.measure

import pixel_peers
from oracles.pixel_features import eigenvalues, exact_features
from striate import jet, pixel_feature_names, pixel_features
from striate.pixels import FEATURES


def by_name(image, sigma, **options):
    """All features from one call, each with a last axis for its channels."""
    volume = np.ndim(image) == 3
    found = pixel_features(image, sigma, FEATURES, volume, **options)
    ends = np.cumsum([len(pixel_feature_names(sigma, name, volume)) for name in FEATURES])
    return dict(zip(FEATURES, np.split(found, ends[:-1], axis=-1), strict=True))


def assert_exact(image, sigma, **options):
    """Each feature to within 1e-4 of its largest value, or a few roundings of the contrast."""
    found, expected = by_name(image, sigma, **options), exact_features(image, sigma, **options)
    values, rounding = expected["hessian"], 1e-6 * np.ptp(image)
    curvature = np.abs(values).max() + 1e4 * rounding / sigma**2
    orders = {"intensity": 0, "gradient": 1, "laplacian": 2, "hessian": 2}
    for name, order in orders.items():
        error = np.abs(found[name] - expected[name]).max()
        assert error <= 1e-4 * np.abs(expected[name]).max() + rounding / sigma**order, name
    tensor = expected["structure_tensor"]
    error = np.abs(found["structure_tensor"] - tensor).max()
    assert error <= 1e-4 * tensor.max() + rounding * np.sqrt(tensor.max()) / sigma + rounding**2

    # In a volume Sato's strength is a square root, which magnifies any error near zero.
    power = image.ndim - 1
    error = np.abs(np.float64(found["sato"]) ** power - expected["sato"] ** power).max()
    assert error <= 1e-4 * power * (sigma**2 * curvature) ** power
    # Frangi's jumps where eigenvalues of opposite signs are of one size.
    sums = [values[..., 0] + values[..., -1], values[..., :2].sum(-1), values[..., -2:].sum(-1)]
    clear = np.abs(sums).min(axis=0) > 2e-4 * curvature
    assert np.abs(found["frangi"] - expected["frangi"])[clear].max(initial=0) < 5e-4


@pytest.mark.parametrize("sigma", [1, 1.6, 3.7, 3.8, 8, 16])
def test_images_match_scipy(rng, sigma):
    assert_exact(rng.random((101, 147)), sigma)


@pytest.mark.parametrize("sigma", [1, 2.2, 4, 8])
def test_volumes_match_scipy(rng, sigma):
    assert_exact(rng.random((30, 41, 37)), sigma)


@pytest.mark.parametrize(
    ("shape", "sigma", "options"),
    [
        ((60, 70), 3, {"spacing": (0.5, 2), "window": 1.5}),
        ((60, 150), 4, {"spacing": (3, 0.2), "black_ridges": False}),
        ((60, 70), 1, {"window": 0.1, "gamma": 0.02}),
        ((18, 30, 33), 2, {"spacing": (2, 1, 1), "black_ridges": False, "gamma": 0.004}),
        ((70, 12, 40), 3e-6, {"spacing": (5e-7, 3e-6, 1e-6), "window": 2}),
    ],
)
def test_options(rng, shape, sigma, options):
    assert_exact(rng.random(shape), sigma, **options)


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 70), (70, 1), (2, 3), (1, 1, 1), (1, 9, 20), (50, 1, 2), (5, 6, 3)]
)
@pytest.mark.parametrize("sigma", [1.3, 9])
def test_tiny_and_thin_inputs(rng, shape, sigma):
    assert_exact(rng.random(shape), sigma)


@pytest.mark.parametrize("level", ["baseline", "avx2", "avx512"])
def test_every_simd_level(python, level):
    python(
        "import numpy as np, test_pixel_features as t\n"
        "rng = np.random.default_rng(1)\n"
        "for shape in (45, 139), (3, 5), (13, 22, 21):\n"
        "    for sigma in 1.2, 4: t.assert_exact(rng.random(shape), sigma)\n"
        "t.test_repeated_eigenvalues_keep_their_precision('tube')\n"
        "t.test_flat_regions_are_exactly_flat((40, 9, 30))\n"
        "t.test_any_choice_of_features_gives_the_same_channels(rng, (6, 9, 21))",
        STRIATE_SIMD=level,
    )


@pytest.mark.parametrize("black", [True, False])
@pytest.mark.parametrize("volume", [False, True])
def test_ridges_match_scikit_image(rng, volume, black):
    """Its Hessian is two first derivatives in turn, which differ from ours at the border."""
    image = skimage.data.camera()[100:200, 200:300] / 255
    if volume:
        image = rng.random((40, 40, 40))
    inner = (slice(13, -13),) * image.ndim
    found = pixel_features(image, 2, ["sato", "frangi"], volume, black_ridges=black, gamma=0.005)
    sato = skimage.filters.sato(image, [2], black)
    frangi = skimage.filters.frangi(image, [2], gamma=0.005, black_ridges=black)
    assert np.quantile(np.abs(found[..., 0] - sato)[inner], 0.999) < 1e-4 * sato.max()
    assert np.quantile(np.abs(found[..., 1] - frangi)[inner], 0.999) < 1e-4 < frangi[inner].std()


def test_the_default_gamma_is_scikit_images():
    image = np.pad(skimage.data.camera()[100:160, 200:260] / 255, 20)
    error = pixel_features(image, 2, "frangi")[..., 0] - skimage.filters.frangi(image, [2])
    assert np.quantile(np.abs(error), 0.999) < 1e-4


@pytest.mark.parametrize("kind", ["sheet", "tube", "ball"])
def test_repeated_eigenvalues_keep_their_precision(kind):
    """The textbook formula errs by 3e-4 here in float32."""
    z, y, x = np.mgrid[-12:13, -12:13, -12:13]
    along, radius = (2 * x + 3 * y + 6 * z) ** 2 / 49, x**2 + y**2 + z**2
    volume = {"sheet": along, "tube": radius - along, "ball": radius}[kind]
    second = np.float64(jet(volume, 1.5, volume=True)[4:])
    expected = eigenvalues(lambda i, j: second[[[0, 1, 2], [1, 3, 4], [2, 4, 5]][i][j]], 3)
    found = pixel_features(volume, 1.5, "hessian", volume=True)
    assert (np.abs(found - expected).max(-1) < 2e-6 * np.abs(expected).max(-1)).all()
    assert (np.diff(found) <= 0).all()
    ideal = {"sheet": [2, 0, 0], "tube": [2, 2, 0], "ball": [2, 2, 2]}[kind]
    np.testing.assert_allclose(found[12, 12, 12], ideal, atol=1e-4)


@pytest.mark.parametrize("shape", [(40, 30), (40, 9, 30)])
def test_flat_regions_are_exactly_flat(shape):
    image = np.full(shape, 1000, np.float32)
    for sigma in (1, 5):
        found = pixel_features(image, sigma, FEATURES, len(shape) == 3)
        assert (found[..., 0] == 1000).all()
        assert not found[..., 1:].any()
    image[30:] += 7
    found = pixel_features(image, 1, FEATURES, len(shape) == 3)
    assert np.isfinite(found).all()
    assert not found[:20, ..., 1:].any()


@pytest.mark.parametrize("shape", [(40, 50), (12, 20, 21)])
@pytest.mark.parametrize(("gain", "offset"), [(1, 1e9), (1e-14, 0), (1e15, -1e20)])
def test_units_and_offsets_cost_no_precision(rng, shape, gain, offset):
    image = rng.random(shape)
    found, plain = by_name(gain * image + offset, 2), by_name(image, 2)
    for name, power in {"gradient": 1, "hessian": 1, "structure_tensor": 2}.items():
        error = np.float64(found[name]) / gain**power - plain[name]
        assert np.abs(error).max() < 1e-5 * np.abs(plain[name]).max()


@pytest.mark.parametrize("shape", [(60, 40), (60, 12, 20)])
def test_a_wild_value_has_no_effect_far_away(rng, shape):
    image = rng.random(shape)
    spoilt = image.copy()
    spoilt.flat[45] = 1e12
    found, plain = by_name(spoilt, 1.5), by_name(image, 1.5)
    for name in FEATURES[:5]:
        np.testing.assert_allclose(
            found[name][30:], plain[name][30:], atol=1e-5 * plain[name].max()
        )


@pytest.mark.parametrize("shape", [(37, 150), (6, 9, 21)])
def test_any_choice_of_features_gives_the_same_channels(rng, shape):
    image, volume, sigmas = rng.random(shape), len(shape) == 3, [4, 0.7, 2]
    alone = {}
    for sigma in sigmas:
        channels = np.moveaxis(pixel_features(image, sigma, FEATURES, volume), -1, 0)
        alone.update(zip(pixel_feature_names(sigma, FEATURES, volume), channels, strict=True))
    for features in [*FEATURES, FEATURES[::-1], FEATURES[:2], FEATURES[3:5], FEATURES[4:]]:
        for chosen in (sigmas, sigmas[:1]):
            expected = np.stack(
                [alone[n] for n in pixel_feature_names(chosen, features, volume)], -1
            )
            error = np.abs(pixel_features(image, chosen, features, volume) - expected)
            assert (error <= 1e-4 * np.abs(expected).max(axis=tuple(range(image.ndim)))).all()


@pytest.mark.parametrize(
    ("shape", "sigmas"),
    [((500, 1100), [1, 4, 9]), ((30, 4500), [1, 16, 47]), ((22, 170, 130), [1, 4])],
)
def test_threads_bands_and_tiles_change_nothing(rng, shape, sigmas):
    image, volume = rng.random(shape, np.float32), len(shape) == 3
    features = ["hessian", "structure_tensor", "frangi"]
    one = pixel_features(image, sigmas, features, volume, threads=1)
    for threads in (2, 7):
        assert np.array_equal(pixel_features(image, sigmas, features, volume, threads=threads), one)
    # Turned, the image is cut elsewhere.
    turned = pixel_features(image.T, sigmas, features[:2], volume)
    ours = one.reshape(*shape, len(sigmas), -1)[..., :-1].reshape(*shape, -1, len(shape))
    for group, theirs in enumerate(np.split(turned, 2 * len(sigmas), axis=-1)):
        error = ours[..., group, :].T - np.moveaxis(theirs, -1, 0)
        assert np.abs(error).max() < 2e-4 * np.abs(theirs).max()


def test_batches_colour_channels_and_out(rng):
    images = rng.integers(0, 256, (2, 20, 30, 3), np.uint8)[:, ::-1]
    out = np.empty((2, 20, 30, 8), np.float32)
    assert pixel_features(images, [1, 2], out=out) is out
    grey = images @ [0.2126, 0.7152, 0.0722] / 255
    np.testing.assert_allclose(out[1], pixel_features(grey[1], [1, 2]), atol=1e-6)
    each = pixel_features(images, 1, FEATURES, channel_axis=-1)
    assert np.array_equal(each[2, 1], pixel_features(images[1, ..., 2], 1, FEATURES))

    as_volume = pixel_features(images, 1, volume=True)
    np.testing.assert_allclose(as_volume, pixel_features(grey, 1, volume=True), atol=1e-6)
    each = pixel_features(images, 1, volume=True, channel_axis=-1)
    assert np.array_equal(each[2], pixel_features(images[..., 2], 1, volume=True))
    assert pixel_features(np.zeros((0, 8, 8)), 1).shape == (0, 8, 8, 4)
    assert pixel_features(np.zeros((0, 5, 8, 8)), 1, volume=True).shape == (0, 5, 8, 8, 5)


def test_masked_pixels_make_no_edges_and_stay_masked(rng):
    images = np.ma.masked_array(rng.random((2, 40, 50)), False)
    images[0, 10:20, 10:20] = np.ma.masked
    images.data[0, 10:20, 10:20] = np.nan
    found = pixel_features(images, [1, 2], FEATURES)
    assert np.array_equal(found.mask, np.broadcast_to(images.mask[..., None], found.shape))
    np.testing.assert_allclose(
        found[1], pixel_features(images.data[1], [1, 2], FEATURES), atol=1e-5
    )
    assert found[0, ..., 1].max() < 1.5 * found[1, ..., 1].max()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_scratch_does_not_grow_with_the_volume(python):
    printed = python(
        "import numpy as np, striate\n"
        "peak = lambda: int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])\n"
        "volume = np.random.default_rng(0).integers(0, 256, (300, 200, 200), np.uint8)\n"
        "out = np.ones((*volume.shape, 2), np.float32)\n"
        "striate.pixel_features(volume[:2], 1, volume=True); before = peak()\n"
        "striate.pixel_features(volume, [1, 8], 'laplacian', True, out=out, threads=1)\n"
        "print(peak() - before)"
    )
    assert 1024 * int(printed) < 4 * 300 * 200 * 200 / 3


def test_work_that_cannot_fit_is_refused_at_once():
    for shape in (30_000, 30_000), (4000, 4000, 4000):
        with pytest.raises(MemoryError, match="GB is available; use fewer sigmas"):
            pixel_features(np.broadcast_to(1.0, shape), range(1, 200), volume=len(shape) == 3)


@pytest.mark.parametrize(
    ("library", "axes"), [("bioimage_cpp", 2), ("bioimage_cpp", 3), ("fastfilters2", 2)]
)
def test_the_peers_give_our_answer(library, axes):
    """Their filters end at 3 to 4 sigma, and they mirror without repeating the edge."""
    pytest.importorskip(library)
    image = np.float32(skimage.data.camera()[100:244, 100:388] / 255)
    if axes == 3:
        image = np.stack([image[z : z + 48, 100 + z : 148 + z] for z in range(48)])
    if library == "fastfilters2":
        theirs = pixel_peers.fastfilters_features(image, [1, 2.5])
    else:
        theirs = pixel_peers.bioimage_features(image, [1, 2.5], pixel_peers.ILASTIK)
    ours = pixel_features(image, [1, 2.5], pixel_peers.ILASTIK, axes == 3)
    inner, space = (slice(14, -14),) * axes, tuple(range(axes))
    error = np.abs(np.concatenate(theirs, axis=-1) - ours)[inner]
    assert (error.max(axis=space) < 0.02 * np.abs(ours).max(axis=space)).all()


def test_the_example_finds_the_coins_and_grey_levels_alone_do_not():
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "classify_pixels.py"))
    image = skimage.data.coins()

    def discs(features):
        coin = example["classify"](features, example["strokes"](image.shape)) == example["COIN"]
        regions = skimage.measure.regionprops(skimage.measure.label(coin))
        return sum(700 < region.area < 4000 and region.solidity > 0.93 for region in regions)

    assert discs(pixel_features(image, example["SIGMAS"], example["FEATURES"])) >= 22  # of 24
    assert discs(image[..., None]) < 20


def with_value(shape, place, value):
    array = np.random.default_rng(0).random(shape)
    array[place] = value
    return array


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(({"sigmas": [1, s]}, "from 0.5 to 10000") for s in (0.05, -1, np.nan, np.inf)),
        ({"sigmas": []}, "sigmas is empty"),
        ({"features": []}, "features is empty"),
        ({"features": ["edges"]}, "no feature 'edges'; choose from intensity"),
        ({"features": ["sato", "sato"]}, "twice"),
        ({"spacing": (2, 1, 1)}, r"\(y, x\).*volume=True"),
        *(({"spacing": (1, s)}, "finite and above 0") for s in (0, -1, np.nan, np.inf)),
        ({"spacing": (1, 1e4)}, "factor of 1000"),
        ({"spacing": 10}, "units of the spacing, is 1; it must be from 5"),
        ({"spacing": 1e-30, "sigmas": 1e-30}, "rescale"),
        ({"image": 1e25 * np.eye(8), "features": "structure_tensor"}, "rescale"),
        ({"window": 0}, "window is 0"),
        ({"gamma": -1}, "gamma is -1"),
        ({"gamma": [1, 2]}, "one for each of 1 sigmas"),
        ({"image": np.ones(8)}, "rows and columns"),
        ({"out": np.empty((8, 8, 3), np.float32)}, r"\(8, 8, 4\)"),
        ({"volume": True}, "slices, rows and columns"),
        ({"volume": True, "image": np.ones((0, 8, 8))}, "empty"),
        ({"volume": True, "image": np.ones((8, 8, 8)), "channel_axis": 0}, "besides its channels"),
        ({"volume": True, "image": np.ones((8, 8, 8, 2))}, "channel_axis"),
        ({"volume": True, "image": np.ma.masked_all((8, 8, 8))}, "masked"),
        ({"volume": True, "image": with_value((8, 8, 8), (3, 1, 2), np.nan)}, r"2 \(slice 3"),
        ({"volume": True, "image": with_value((8, 8, 8), 3, -9999)}, "no-data"),
    ],
)
def test_refusals_name_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        pixel_features(**{"image": np.eye(8), "sigmas": 1, **arguments})
