"""Each awkward kind of array, through every function that takes an image."""

import tracemalloc

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

import striate
from striate import gtt, rgff

BANK = striate.LogGaborBank((3, 8), 4)
LINEAR = {
    "responses": BANK.responses,
    "energy": BANK.energy,
    "pooled_energy": BANK.pooled_energy,
    "iter_responses": lambda image: np.array([r for *_, r in BANK.iter_responses(image)]),
    "jet": lambda image: striate.jet(image, 1.5)[1:],
    "decompose": lambda image: rgff.decompose(image).patterns.sum(axis=0),
}
INVARIANT = {
    "phase_congruency": lambda image: striate.phase_congruency(image).edges,
    "basic_image_features": lambda image: striate.basic_image_features(image, 1.5),
    "classify": lambda image: gtt.classify(image, 1.5),
}
CALLS = LINEAR | INVARIANT
every_call = pytest.mark.parametrize("name", CALLS)

NOISE = gaussian_filter(np.random.default_rng(0).standard_normal((40, 56)), 1)
SHAPES = NOISE > 0
BYTES = np.uint8(np.interp(NOISE, (NOISE.min(), NOISE.max()), (0, 255)))


def assert_alike(name, image, reference, gain=1.0):
    """`image` is `reference` times `gain`, up to an offset."""
    found, expected = CALLS[name](image), CALLS[name](reference)
    if found.dtype == np.uint8:
        assert np.mean(found != expected) < 0.002  # rounding can move a label at a tie
    else:
        found = found / np.float64(gain if name in LINEAR else 1)
        assert np.abs(found - expected).max() < 1e-4 * np.abs(expected).max()


@every_call
def test_types_follow_one_rule(name):
    for dtype in "?", "i1", "i8", "u4", "f2", "f4", "g", ">f4", ">f8", ">i2":
        assert_alike(name, SHAPES.astype(dtype), SHAPES * 1.0)
    for dtype, full in ("u1", 255), ("<u2", 65535), (">u2", 65535):
        assert_alike(name, BYTES.astype(dtype), BYTES * 1.0, 1 / full)


@every_call
def test_layouts_equal_a_contiguous_copy(name, tmp_path):
    image = NOISE.astype(np.float32)
    np.save(tmp_path / "image.npy", image)
    unaligned = np.frombuffer(b"\0" + image.tobytes(), np.float32, offset=1).reshape(image.shape)
    planar = np.moveaxis([image, image[::-1], image**2], 0, -1)
    views = [image.T, image[::-1, ::-1], image[::2, 1::3], unaligned, planar, planar[..., ::-1]]
    views += [np.load(tmp_path / "image.npy", mmap_mode="r"), np.broadcast_to(image[0], (30, 56))]
    views.append(np.lib.stride_tricks.sliding_window_view(image.ravel()[:90], 50))
    for view in views:
        before = np.array(view, order="C")
        assert np.array_equal(CALLS[name](view), CALLS[name](before))
        assert np.array_equal(view, before)


@every_call
def test_array_likes(name):
    class Tensor:
        def __array__(self, dtype=None, copy=None):
            return BYTES

    grey_as_colour = np.dstack([BYTES] * 3)
    for image in Image.fromarray(BYTES), memoryview(BYTES), Tensor(), grey_as_colour:
        assert np.array_equal(CALLS[name](image), CALLS[name](BYTES))
    assert_alike(name, NOISE.tolist(), NOISE)


def test_float32_is_not_copied():
    image = np.ones((1000, 1000), np.float32)
    for wrapped in image.T, image[::-1], memoryview(image):
        tracemalloc.start()
        BANK.pooled_energy(wrapped, None)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < image.nbytes / 10


@every_call
@pytest.mark.parametrize(("gain", "offset"), [(2.0**-80, 0), (2.0**90, 0), (1, 2.0**30), (3.0, -7)])
def test_extreme_units_and_offsets(name, gain, offset):
    assert_alike(name, gain * BYTES + offset * 1.0, BYTES * 1.0, gain)


@every_call
@pytest.mark.parametrize("gain", [1e-200, 1e200])
def test_units_past_float32_are_right_or_refused(name, gain):
    if name in INVARIANT:
        assert_alike(name, gain * NOISE, NOISE)
    else:
        with pytest.raises(ValueError, match="rescale"):
            CALLS[name](gain * NOISE)


@every_call
@pytest.mark.parametrize("level", [0, 1000, 0.1])
def test_constant_image_gives_zeros(name, level):
    assert not CALLS[name](np.full((32, 32), level)).any()


@every_call
@pytest.mark.parametrize("shape", [(1, 1), (2, 64), (64, 1), (4, 4), (3, 3)])
def test_tiny_images_are_finite_and_repeatable(name, shape, rng):
    image = rng.random(shape)
    first = CALLS[name](image)
    assert np.isfinite(first).all()
    assert np.array_equal(CALLS[name](image), first)


@every_call
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_non_finite_value_is_located(name, value, word):
    for image in NOISE.copy(), np.dstack([NOISE] * 3).astype(np.float32):
        image[17, 5] = value if image.ndim == 2 else (0, 0, value)
        with pytest.raises(ValueError, match=rf"{word}.*row 17, column 5"):
            CALLS[name](image)


@every_call
@pytest.mark.parametrize(
    ("image", "message"),
    [
        (np.zeros((8, 8, 4)), "alpha"),
        (np.zeros((8, 8, 2)), "channel"),
        (np.zeros((8, 8, 1)), "channel"),
        (np.zeros((0, 8)), "empty"),
        (np.zeros((8, 8), complex), "real numbers"),
        ("photograph.png", "imread"),
        (np.zeros((40, 30, 8)), "channel_axis"),
        (np.ma.masked_all((8, 8)), "masked"),
        (Image.fromarray(BYTES).convert("P"), "convert"),
        (np.broadcast_to(np.float32(0), (2**16, 2**16)), "limits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_an_image_is_refused(name, image, message):
    with pytest.raises((ValueError, TypeError), match=message):
        CALLS[name](image)


def test_bad_image_of_a_batch_is_named():
    images = np.zeros((20, 8, 8))
    images[13, 2, 6] = np.nan
    with pytest.raises(ValueError, match=r"row 2, column 6.*image 13"):
        BANK.energy(images)


@pytest.mark.parametrize(
    "call", [BANK.energy, lambda image, out: striate.jet(image, 1, out=out)], ids=["bank", "jet"]
)
def test_unsafe_out_is_refused(call):
    good = call(NOISE, out=None)
    frozen = good.copy()
    frozen.flags.writeable = False
    for out in good[..., ::-1], good.astype(float), good[1:], np.asfortranarray(good), frozen:
        with pytest.raises(ValueError, match="out must"):
            call(NOISE, out=out)
    with pytest.raises(ValueError, match="overlaps"):
        call(good.reshape(-1, *NOISE.shape)[0], out=good)
    assert call(NOISE, out=good) is good
