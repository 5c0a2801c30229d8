"""One scene, saved under each way of declaring its colours, is read as the same light."""

import struct

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms, PngImagePlugin
from scipy.ndimage import gaussian_filter

from striate._light import as_light
from striate.io import imread, read_light, read_pixels

SHADES = gaussian_filter(np.random.default_rng(0).normal(size=(48, 64, 3)), (4, 4, 0))
LIGHT = 0.03 + 0.8 * ((SHADES - SHADES.min()) / np.ptp(SHADES)) ** 2  # linear, sRGB's primaries
D65 = (0.3127, 0.329)
SRGB = (0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
ADOBE = (0.64, 0.33, 0.21, 0.71, 0.15, 0.06)


def to_xyz(primaries):
    xy = np.reshape([*primaries, *D65], (4, 2))
    xyz = (np.c_[xy, 1 - xy.sum(axis=1)] / xy[:, 1:]).T
    return xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3])


def srgb_curve(light):
    return np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def stored(primaries=SRGB, gamma=None, top=255):
    """The scene as a camera with these primaries and this curve would count it."""
    light = LIGHT @ np.linalg.solve(to_xyz(primaries), to_xyz(SRGB)).T
    values = light ** (1 / gamma) if gamma else srgb_curve(light)
    return np.rint(values * top).astype(np.uint8 if top == 255 else np.uint16)


def icc(primaries, gamma=None):
    levels = np.linspace(0, 1, 1024)
    table = np.interp(levels, srgb_curve(levels**3), levels**3).astype(np.float32)
    tone = {"gamma": gamma} if gamma else {"transferfunction": table}
    return imagecodecs.cms_profile("rgb", whitepoint=D65, primaries=primaries, **tone)


def save_png(path, pixels, **chunks):
    info = PngImagePlugin.PngInfo()
    for name, contents in chunks.items():
        info.add(name.encode(), contents)
    Image.fromarray(pixels).save(path, pnginfo=info)
    return path


def assert_is_the_scene(light, levels, channel=slice(None)):
    """Compare in 8-bit levels of sRGB."""
    pixels = light.pixels
    values = pixels / np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else pixels
    values = srgb_curve(values) if light.encoding == "linear" else values
    assert_allclose(255 * values, 255 * srgb_curve(LIGHT[..., channel]), atol=levels)


def test_the_colour_spaces_differ_by_more_than_the_tolerances():
    for other in (stored(P3), stored(ADOBE, 2.2)):
        assert np.abs(other.astype(int) - stored()).max() > 20


@pytest.mark.parametrize("suffix", [".png", ".tif", ".webp", ".jpg", ".avif"])
@pytest.mark.parametrize(("primaries", "gamma"), [(P3, None), (ADOBE, 2.2)])
def test_embedded_profiles(tmp_path, suffix, primaries, gamma):
    path = tmp_path / f"a{suffix}"
    Image.fromarray(stored(primaries, gamma)).save(path, icc_profile=icc(primaries, gamma))
    with Image.open(path) as picture:
        counts = np.asarray(picture)  # after any losses
    values = counts / 255
    light = values**gamma if gamma else ((values + 0.055) / 1.055) ** 2.4
    light = light @ np.linalg.solve(to_xyz(SRGB), to_xyz(primaries)).T
    for pixels, encoding in (
        read_light(path),
        read_light(path, encoding="srgb"),
        as_light(read_pixels(path)),
        as_light(imread(path) * 255, white=255),
    ):
        assert encoding == "srgb"
        levels = pixels * (1.0 if pixels.dtype == np.uint8 else 255)
        assert_allclose(levels, 255 * srgb_curve(light.clip(0, 1)), atol=1)
    assert_array_equal(read_pixels(path, channel=0), counts[..., 0])


def test_an_srgb_profile_changes_nothing(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    tifffile.imwrite(path := tmp_path / "a.tif", stored(top=65535), iccprofile=profile)
    assert_array_equal(read_light(path).pixels, stored(top=65535), strict=True)
    assert read_light(path).encoding == "srgb"
    assert read_light(path, encoding="linear").encoding == "linear"


@pytest.mark.parametrize(("primaries", "gamma"), [(SRGB, 1.0), (P3, 1.0), (ADOBE, 1.8)])
def test_sixteen_bits_keep_their_precision(tmp_path, primaries, gamma):
    pixels = stored(primaries, gamma, 65535)
    tifffile.imwrite(path := tmp_path / "a.tif", pixels, iccprofile=icc(primaries, gamma))
    assert_is_the_scene(read_light(path), 0.1)
    assert (read_light(path).encoding == "linear") == (gamma == 1)
    if gamma == 1:
        assert_array_equal(read_pixels(path), pixels)


@pytest.mark.parametrize("profile", [imagecodecs.cms_profile("gray", gamma=1.8), icc(P3, 1.8)])
def test_grey_is_converted_only_for_light(tmp_path, profile):
    grey = stored(gamma=1.8)[..., 1]
    Image.fromarray(grey).save(path := tmp_path / "a.tif", icc_profile=profile)
    assert_is_the_scene(read_light(path), 1.5, channel=1)
    assert_array_equal(read_pixels(path), grey)
    with pytest.raises(ValueError, match="read_light"):
        as_light(imread(path))


@pytest.mark.parametrize(
    ("pixels", "chunks"),
    [
        (stored(gamma=1.0), {"gAMA": struct.pack(">I", 100000)}),
        (stored(gamma=1.8), {"gAMA": struct.pack(">I", 55556)}),
        (stored(), {"gAMA": struct.pack(">I", 45455)}),
        (stored(), {"gAMA": struct.pack(">I", 100000), "sRGB": b"\0"}),
        (stored(P3), {"cHRM": struct.pack(">8I", *(round(1e5 * v) for v in D65 + P3))}),
        (stored(P3), {"cICP": bytes([12, 13, 0, 1]), "sRGB": b"\0"}),
    ],
)
def test_png_chunks(tmp_path, pixels, chunks):
    path = save_png(tmp_path / "a.png", pixels, **chunks)
    assert_is_the_scene(read_light(path), 2.5)
    if "cICP" not in chunks:
        assert_array_equal(read_pixels(path), pixels)


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_a_camera_set_to_adobe_rgb(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    options = {"exif": exif, "quality": 100, "subsampling": 0}
    path = tmp_path / f"a{suffix}"
    Image.fromarray(stored(ADOBE, 2.2)).save(
        path, **(options if suffix == ".jpg" else {"tiffinfo": dict(exif)})
    )
    assert_is_the_scene(read_light(path), 8)


def test_ten_bit_avif_and_heic(tmp_path):
    pillow_heif = pytest.importorskip("pillow_heif")
    data = imagecodecs.avif_encode(
        stored(P3, top=1023), level=100, speed=10, bitspersample=10, primaries=12, transfer=13
    )
    (tmp_path / "a.avif").write_bytes(data)
    pillow_heif.from_bytes("RGB;16", (64, 48), stored(P3, top=65535).tobytes()).save(
        tmp_path / "a.heic", quality=-1, chroma=444, color_primaries=12, transfer_characteristics=13
    )
    for name in ("a.avif", "a.heic"):
        assert read_pixels(tmp_path / name).dtype == np.uint16
        assert_is_the_scene(read_light(tmp_path / name), 1.5)


def test_what_the_file_does_not_say_is_asked(tmp_path):
    tifffile.imwrite(tmp_path / "deep.tif", stored(top=65535))
    cv2.imwrite(str(tmp_path / "deep.png"), stored(top=65535))
    np.save(tmp_path / "floats.npy", LIGHT)
    save_png(tmp_path / "hdr.png", stored(), cICP=bytes([9, 16, 0, 1]))
    Image.fromarray(stored()).save(tmp_path / "broken.jpg", icc_profile=icc(P3)[:200])
    for path in tmp_path.iterdir():
        with pytest.raises(ValueError, match=f"{path.name}.*--encoding"):
            read_light(path)
        with pytest.raises(ValueError, match=f"{path.name}.*encoding="):
            as_light(imread(path)[5:, 5:])
        assert_array_equal(read_light(path, encoding="linear").pixels, read_pixels(path))


def test_van_hateren_files_are_linear(tmp_path):
    np.full((1024, 1536), 300, ">u2").tofile(path := tmp_path / "a.iml")
    assert read_light(path).encoding == "linear"
    assert as_light(read_pixels(path), default="linear").encoding == "linear"
    with pytest.raises(ValueError, match=r"a\.iml, which is linear"):
        as_light(read_pixels(path))


@pytest.mark.parametrize("top", [1023, 4095, 16383])
def test_fewer_bits_than_the_file_has(tmp_path, top):
    tifffile.imwrite(path := tmp_path / "a.tif", stored(top=top))
    with pytest.raises(ValueError, match=f"white={top}"):
        read_light(path, encoding="srgb")
    for array in (stored(top=top), stored(top=top) / 65535, imread(path).copy()):
        with pytest.raises(ValueError, match="white="):
            as_light(array)
    assert_is_the_scene(read_light(path, encoding="srgb", white=top), 0.2)
    assert_is_the_scene(as_light(stored(top=top), white=top), 0.2)
    with pytest.raises(ValueError, match="more than white=255"):
        read_light(path, encoding="srgb", white=255)


def test_a_declared_depth_gives_the_white_level(tmp_path):
    grey = stored(top=4095)[..., 1]
    tifffile.imwrite(tmp_path / "a.tif", grey, extratags=[(281, "H", 1, 4095, True)])
    tifffile.imwrite(tmp_path / "a.ome.tif", grey, metadata={"SignificantBits": 12})
    (tmp_path / "a.pgm").write_bytes(b"P5 64 48 4095\n" + grey.astype(">u2").tobytes())
    save_png(tmp_path / "counts.png", grey, sBIT=bytes([12]))
    save_png(tmp_path / "scaled.png", grey << 4, sBIT=bytes([12]))
    for path in tmp_path.iterdir():
        assert_is_the_scene(read_light(path, encoding="srgb"), 0.2, channel=1)


def test_a_dim_picture_has_a_way_through(tmp_path):
    dim = stored() // 20
    for array in (dim, dim / 255, dim.astype(np.uint16) * 257, LIGHT / 100):
        assert as_light(array).pixels is array
    tifffile.imwrite(path := tmp_path / "a.tif", stored(top=3000))
    light = read_light(path, encoding="srgb", white=65535)
    assert_array_equal(as_light(*light).pixels, stored(top=3000), strict=True)
