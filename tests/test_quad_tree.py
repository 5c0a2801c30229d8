import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from striate import io
from striate.gtt._sampling.imaging import Imaging
from striate.gtt._sampling.sources import Picture


def tree(content, seed=0, threads=1, **imaging):
    grown = Imaging(**imaging).quad_tree(Picture("picture", content), seed, threads=threads)
    return getattr(grown, "levels", grown)


def unit(values):
    return (values - values.min()) / np.ptp(values)


@pytest.mark.parametrize("shape", [(131, 97), (3, 5000)])
@pytest.mark.parametrize("blur", [0, 1.5])
def test_levels_match_scipy(rng, shape, blur):
    image = rng.random(shape)
    expected = gaussian_filter(unit(image), blur, radius=int(np.ceil(3.5 * blur)))
    sigma = np.sqrt(3 * (0.7**2 + blur**2))
    for level in tree(image, point_spread=0.7, blur=blur):
        np.testing.assert_allclose(level, expected, atol=2e-6)
        expected = gaussian_filter(expected, sigma, radius=int(np.ceil(3.5 * sigma)))[::2, ::2]


@pytest.mark.parametrize(("gain", "offset"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_units_and_offsets_do_not_matter(rng, gain, offset):
    for image in (rng.random((100, 100)), rng.integers(1, 50, (100, 100)).astype(float)):
        np.testing.assert_allclose(tree(image * gain + offset)[0], tree(image)[0], atol=1e-6)


def test_uneven_levels_are_spread_to_fill_their_intervals():
    values = np.cumsum(10 + np.arange(40) // 4).astype(np.uint16)
    light = tree(np.tile(values, (4000, 1)))[0] * np.ptp(values) + values[0]
    middles = (values[1:] + values[:-1]) / 2
    np.testing.assert_allclose(light.max(axis=0)[:-1], middles, atol=0.05)
    np.testing.assert_allclose(light.min(axis=0)[1:], middles, atol=0.05)
    np.testing.assert_allclose(light.std(axis=0)[1:-1], np.diff(middles) / 12**0.5, rtol=0.05)


def test_unused_levels_do_not_widen_the_dither():
    values = np.array([*range(10, 20), 200], np.uint8)
    light = tree(np.tile(values, (500, 1)))[0] * 190 + 10
    assert np.abs(light - values).max() < 0.76


def test_a_drawing_is_neither_dithered_nor_clipped():
    step = np.tile(np.arange(80) > 30, (70, 1))
    for dtype, white in (
        (bool, 1),
        (np.uint8, 255),
        (">u2", 65535),
        (np.int64, 9),
        (np.float16, 2),
    ):
        np.testing.assert_array_equal(tree((step * white).astype(dtype))[0], step)


def test_type_layout_and_threads_do_not_matter(rng):
    pixels = rng.integers(1, 255, (90, 70, 3), np.uint8)
    expected = tree(pixels)
    reversed_in_memory = pixels[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1]
    for other in (pixels / np.float32(255), pixels.astype(">u2") * 257, reversed_in_memory):
        np.testing.assert_allclose(tree(other)[2], expected[2], atol=1e-6)
    np.testing.assert_array_equal(tree(pixels, threads=3)[1], expected[1])
    assert not np.array_equal(tree(pixels, seed=1)[0], expected[0])


def test_files_mean_what_read_light_says(rng, tmp_path):
    pixels = rng.integers(1, 255, (80, 80, 3), np.uint8)
    stored = pixels / 255
    linear = np.where(stored > 0.04045, ((stored + 0.055) / 1.055) ** 2.4, stored / 12.92)
    io.write_png(tmp_path / "8.png", pixels)
    io.write_png(tmp_path / "16.png", stored, bits=16)
    for content, encoding, expected in (
        (tmp_path / "8.png", None, linear),
        (tmp_path / "8.png", "linear", stored),
        (tmp_path / "16.png", "linear", stored),
        (tmp_path / "16.png", "srgb", linear),
        (pixels, None, stored),
        (stored, "srgb", linear),
    ):
        luminance = unit(expected) @ [0.2126, 0.7152, 0.0722]
        np.testing.assert_allclose(tree(content, encoding=encoding)[0], luminance, atol=0.005)
    assert "between 0 and 1" in tree(pixels.astype(float), encoding="srgb").message
    assert "give the encoding" in tree(tmp_path / "16.png").message


def test_twelve_bits_in_sixteen_need_their_white(rng):
    counts = rng.integers(1, 4095, (80, 80), np.uint16)
    assert "white=4095" in tree(counts, encoding="srgb").message
    expected = tree(counts / 4095, encoding="srgb")[0]
    np.testing.assert_allclose(tree(counts, encoding="srgb", white=4095)[0], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("dtype", "code"), [("u2", 0), ("i2", -9999), ("f4", -3e38), ("f8", np.nan)]
)
def test_missing_pixels_are_marked_and_leave_the_rest_alone(rng, dtype, code):
    pixels = rng.integers(100, 200, (128, 128)).astype(dtype)
    hole = np.zeros(pixels.shape, bool)
    hole[:90, 40:] = True
    holed, whole = tree(np.ma.array(np.where(hole, code, pixels), dtype, mask=hole)), tree(pixels)
    np.testing.assert_array_equal(holed[0], np.where(hole, np.nan, whole[0]))
    assert np.isnan(holed[1][:45, 20:]).all()
    assert np.nanmax(np.abs(holed[1] - whole[1])) < 0.03


def test_clipped_pixels_are_marked(rng):
    pixels = rng.integers(1, 255, (128, 128, 3), np.uint8)
    pixels[:32, :32, 1] = 255
    pixels[-32:, -32:] = 0
    pixels[64, 64, 2] = 0  # A dark channel alone hardly changes the luminance.
    levels = tree(pixels)
    assert np.isnan(levels[0]).sum() == 2 * 32 * 32
    assert np.isnan(levels[2][:8, :8]).all()
    assert np.isfinite(levels[2][12:20]).all()
    assert np.isfinite(tree(pixels, keep_clipped=True)[0]).all()


def test_a_sensor_that_saturates_below_white_is_noticed(rng):
    pixels = rng.integers(100, 4000, (200, 200), np.uint16)
    assert np.isfinite(tree(pixels)[0]).all()
    np.testing.assert_array_equal(np.isnan(tree(pixels.clip(0, 3800))[0]), pixels >= 3800)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_non_finite_pixel_is_located(value):
    image = np.zeros((70, 70), np.float32)
    image[5, 6] = value
    assert "row 5, column 6" in tree(image).message
