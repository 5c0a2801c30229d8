"""Image files as cameras, editors and microscopes write them."""

import io
import itertools
import struct
import sys
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps

from striate.io import imread, list_images, read_pixels, write_png

RNG = np.random.default_rng(0)
RGB = RNG.integers(0, 256, (24, 40, 3), np.uint8)
DEEP = RNG.integers(0, 65536, (24, 40, 3), np.uint16)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("pixels", [RGB, RGB[..., 0], DEEP, DEEP[..., 0]])
def test_full_depth(tmp_path, suffix, pixels):
    path = tmp_path / f"a{suffix}"
    cv2.imwrite(str(path), pixels[..., ::-1] if pixels.ndim == 3 else pixels)
    assert_array_equal(read_pixels(path), pixels, strict=True)
    image = imread(path)
    assert image.dtype == np.float32
    assert image.flags.c_contiguous
    assert image.flags.writeable
    assert_allclose(image, pixels / np.iinfo(pixels.dtype).max, rtol=1e-7)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".bmp", ".gif", ".webp", ".JPG", ".ppm"])
@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
def test_matches_pillow(tmp_path, suffix, mode):
    path = tmp_path / f"été à Noël{suffix}"
    picture = Image.fromarray(RGB).convert(mode)
    (picture.convert("RGB") if mode == "P" and suffix in (".JPG", ".ppm") else picture).save(path)
    with Image.open(path) as shown:
        expected = np.asarray(shown.convert("RGB")) / 255
    assert_allclose(np.broadcast_to(np.atleast_3d(imread(path)), RGB.shape), expected, atol=1e-6)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(tmp_path, suffix, orientation):
    path, exif = tmp_path / f"a{suffix}", Image.Exif()
    exif[274] = orientation
    Image.fromarray(RGB).save(path, exif=exif)
    with Image.open(path) as stored:
        assert_array_equal(read_pixels(path), ImageOps.exif_transpose(stored))


@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_heic(tmp_path, orientation, monkeypatch):
    pillow_heif = pytest.importorskip("pillow_heif")
    picture = Image.fromarray(RGB)
    picture.getexif()[274] = orientation
    exact = {"quality": -1, "chroma": 444, "matrix_coefficients": 0}
    heic = pillow_heif.from_bytes("RGB", picture.size, RGB.tobytes())
    heic.save(path := tmp_path / "a.heic", exif=picture.getexif().tobytes(), **exact)
    assert_array_equal(read_pixels(path), ImageOps.exif_transpose(picture))
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(ValueError, match=r"a.heic is a HEIC file.*'heic' extra"):
        imread(path)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_alpha_lies_over_white(tmp_path, suffix, mode):
    alpha = np.tile(np.array([0, 100, 255, 30], np.uint8), (24, 10))
    picture = Image.fromarray(np.dstack([RGB, alpha])).convert(mode)
    picture.save(path := tmp_path / f"a{suffix}")
    shown = Image.alpha_composite(Image.new("RGBA", (40, 24), "white"), picture.convert("RGBA"))
    assert_allclose(read_pixels(path), np.asarray(shown.convert(mode[:-1]), int), atol=1)
    assert (imread(path)[alpha == 0] == 1).all()
    assert_array_equal(read_pixels(path, channel=len(mode) - 1), alpha)


@pytest.mark.parametrize(
    ("name", "mode", "key"),
    [("a.png", "P", 7), ("a.gif", "P", 7), ("a.png", "L", 7), ("a.png", "RGB", (7, 7, 7))],
)
def test_transparent_colour(tmp_path, name, mode, key):
    Image.fromarray(np.array([[7, 51]], np.uint8)).convert(mode).save(
        tmp_path / name, transparency=key
    )
    assert_allclose(np.atleast_3d(imread(tmp_path / name))[0, :, 0], [1, 0.2], atol=1e-6)


def test_deep_and_premultiplied_alpha(tmp_path):
    pixels = np.array([[[1000, 1001, 1002, 65535], [9, 9, 9, 0], [0, 0, 13107, 13107]]], np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", pixels, photometric="rgb", extrasamples=["assocalpha"])
    cv2.imwrite(str(tmp_path / "a.png"), pixels[..., [2, 1, 0, 3]])
    for name, blue in (("a.tif", 65535), ("a.png", 55049)):
        expected = [[1000, 1001, 1002], [65535] * 3, [52428, 52428, blue]]
        assert_array_equal(read_pixels(tmp_path / name)[0], expected)


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_cmyk(tmp_path, suffix):
    inks = Image.frombytes("CMYK", (40, 24), np.dstack([RGB, RGB[::-1, :, 0]]).tobytes())
    inks.save(path := tmp_path / f"a{suffix}")
    with Image.open(path) as shown:
        assert_allclose(read_pixels(path), np.asarray(shown.convert("RGB"), int), atol=1)


def test_cmyk_follows_its_profile(tmp_path):
    # A press whose cyan ink prints a neutral L* = 50: sRGB grey 119.
    ramp = bytes(range(256))
    corners = itertools.product((0, 1), repeat=4)
    grid = [(0 if m or y or k else 128 if c else 255, 128, 128) for c, m, y, k in corners]
    table = b"mft1" + bytes([0, 0, 0, 0, 4, 3, 2, 0])
    table += (65536 * np.eye(3)).astype(">i4").tobytes() + 4 * ramp + bytes(np.uint8(grid))
    table += 3 * ramp
    header = struct.pack(">I4xI12s12x4s", 144 + len(table), 0x02100000, b"prtrCMYKLab ", b"acsp")
    profile = header.ljust(128, b"\0") + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table
    Image.new("CMYK", (8, 8), (255, 0, 0, 0)).save(tmp_path / "a.tif", icc_profile=profile)
    assert_allclose(read_pixels(tmp_path / "a.tif").astype(int), 119, atol=2)
    Image.fromarray(RGB).save(tmp_path / "converted.tif", icc_profile=profile)
    assert_array_equal(read_pixels(tmp_path / "converted.tif"), RGB)


@pytest.mark.parametrize(
    ("stored", "options", "expected"),
    [
        (np.moveaxis(DEEP, 2, 0), {"photometric": "rgb", "planarconfig": "separate"}, DEEP),
        (DEEP, {"byteorder": ">", "bigtiff": True, "tile": (16, 16), "compression": "lzw"}, DEEP),
        (DEEP[..., 0], {"photometric": "miniswhite"}, 65535 - DEEP[..., 0]),
        (RGB[..., 0] > 99, {"photometric": "miniswhite"}, RGB[..., 0] <= 99),
        (RGB[..., 0] >> 4, {"bitspersample": 4}, (RGB[..., 0] >> 4) * 17),
        (RGB[..., 0] - 1e4, {}, RGB[..., 0] - 1e4),
        (
            np.full_like(RGB, (200, 90, 30)),
            {"compression": "jpeg"},
            np.full_like(RGB, (200, 90, 30)),
        ),
    ],
)
def test_tiff_flavours(tmp_path, stored, options, expected):
    tifffile.imwrite(tmp_path / "a.tif", stored, **options)
    lossy = options.get("compression") == "jpeg"
    assert_allclose(read_pixels(tmp_path / "a.tif").astype(float), expected, atol=lossy)


@pytest.mark.parametrize("suffix", [".tif", ".png", ".gif"])
def test_pages_must_be_chosen(tmp_path, suffix):
    first, *rest = (Image.new("L", (8, 6), value) for value in (0, 51, 102))
    first.save(path := tmp_path / f"a{suffix}", save_all=True, append_images=rest)
    assert_allclose(imread(path, page=2), 0.4, atol=1e-6)
    with pytest.raises(ValueError, match=r"3 pages.*page="):
        imread(path)
    with pytest.raises(ValueError, match="no page 3"):
        imread(path, page=3)


def test_previews_are_not_pages(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(RGB[::4, ::4], subfiletype=1)
        tiff.write(RGB)
    assert_array_equal(read_pixels(tmp_path / "a.tif"), RGB)
    extra = [Image.new("RGB", (8, 8))]
    Image.fromarray(RGB).save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=extra)
    assert imread(tmp_path / "a.jpg").shape == RGB.shape


@pytest.mark.parametrize(("photometric", "extra"), [("rgb", 1), ("minisblack", 3)])
def test_bands_must_be_chosen(tmp_path, photometric, extra):
    bands, path = np.dstack([DEEP, DEEP[::-1, :, 0]]), tmp_path / "a.tif"
    tifffile.imwrite(
        path, bands, photometric=photometric, planarconfig="contig", extrasamples=[0] * extra
    )
    assert_array_equal(read_pixels(path, channel=3), bands[..., 3])
    with pytest.raises(ValueError, match=r"4 channels.*channel="):
        imread(path)
    with pytest.raises(ValueError, match="no channel 4"):
        imread(path, channel=4)


def test_what_cannot_be_shown_is_refused(tmp_path):
    tifffile.imwrite(tmp_path / "lab.tif", RGB, photometric="cielab")
    tifffile.imwrite(tmp_path / "stack.tif", np.zeros((5, 8, 8), "u1"), volumetric=True)
    cv2.imwrite(str(tmp_path / "deep.ppm"), DEEP)
    np.save(tmp_path / "complex.npy", RGB * 1j)
    for name, cause in (
        ("lab.tif", "CIELAB"),
        ("stack.tif", "stack"),
        ("deep.ppm", "more than 8 bits"),
        ("complex.npy", "complex128"),
    ):
        with pytest.raises(ValueError, match=f"{name}.*{cause}"):
            imread(tmp_path / name)


def test_raw_arrays(tmp_path):
    scene = RNG.integers(0, 65536, (1024, 1536), np.uint16)
    scene.astype(">u2").tofile(tmp_path / "a.IML")
    assert_array_equal(read_pixels(tmp_path / "a.IML"), scene, strict=True)
    cv2.imwrite(str(tmp_path / "a.pgm"), DEEP[..., 0])
    assert_array_equal(read_pixels(tmp_path / "a.pgm"), DEEP[..., 0], strict=True)
    np.save(tmp_path / "a.npy", DEEP.astype(">u2"))
    assert_allclose(imread(tmp_path / "a.npy"), DEEP / 65535, rtol=1e-7)
    stack = RNG.normal(size=(5, 6, 7))
    np.save(path := tmp_path / "stack.npy", stack)
    assert_array_equal(read_pixels(path, page=4), stack[4])
    assert_array_equal(read_pixels(path, channel=6), stack[..., 6])
    with pytest.raises(ValueError, match=r"channel=.*page="):
        imread(path)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".bmp", ".gif", ".npy", ".imc"])
def test_broken_files_have_distinct_errors(tmp_path, suffix):
    path = tmp_path / f"broken{suffix}"
    with pytest.raises(FileNotFoundError, match="broken"):
        imread(path)
    path.touch()
    with pytest.raises(ValueError, match=f"broken{suffix} is empty"):
        imread(path)
    if suffix == ".npy":
        np.save(path, RGB)
    elif suffix == ".imc":
        path.write_bytes(bytes(3145728))
    else:
        Image.fromarray(RGB).save(path)
    whole = path.read_bytes()
    for fraction in (0.5, 0.9):
        path.write_bytes(whole[: int(fraction * len(whole))])
        with pytest.raises(ValueError, match=f"broken{suffix} is truncated"):
            imread(path)


def test_a_stack_cut_after_its_first_page_is_truncated(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", np.zeros((5, 40, 40), "u1"), metadata=None)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(ValueError, match="truncated"):
        imread(path)


def test_a_tiff_cut_within_its_trailing_tags_is_truncated(tmp_path):
    Image.fromarray(RGB).save(path := tmp_path / "a.tif", compression="tiff_lzw")
    path.write_bytes(path.read_bytes()[:-2])
    with pytest.raises(ValueError, match="truncated"):
        imread(path)


def test_a_palette_tiff_with_alpha(tmp_path):
    picture = Image.fromarray(RGB).convert("P").convert("PA")
    picture.putalpha(0)
    picture.save(tmp_path / "a.tif")
    assert (imread(tmp_path / "a.tif") == 1).all()


def test_text_is_not_an_image(tmp_path):
    (tmp_path / "a.jpg").write_text("<html>Not found</html>")
    with pytest.raises(ValueError, match=r"a.jpg is not an image"):
        imread(tmp_path / "a.jpg")


@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_pillows_lower_limit_does_not_apply(tmp_path, monkeypatch, suffix):
    Image.fromarray(RGB).save(path := tmp_path / f"phone.{suffix}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    assert read_pixels(path).shape == RGB.shape


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "TIFF", "BMP"])
@pytest.mark.parametrize(("side", "cause"), [(60000, "too large"), (9000, "truncated")])
def test_a_small_file_that_declares_a_huge_image(tmp_path, kind, side, cause):
    Image.fromarray(RGB).save(buffer := io.BytesIO(), kind)
    data = bytearray(buffer.getvalue())
    if kind == "PNG":
        data[16:24] = struct.pack(">II", side, side)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    elif kind == "JPEG":
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    elif kind == "BMP":
        struct.pack_into("<II", data, 18, side, side)
    (path := tmp_path / "huge").write_bytes(data)
    if kind == "TIFF":
        with tifffile.TiffFile(path, mode="r+") as tiff:
            for tag in ("ImageWidth", "ImageLength"):
                tiff.pages[0].tags[tag].overwrite(side)
    with pytest.raises(ValueError, match=f"huge is {cause}"):
        imread(path)


def test_list_images(tmp_path):
    wanted = ["a.JPG", "b.heic", "sub/c.tiff"]
    for name in [*wanted, "._a.JPG", "notes.txt", ".cache/d.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_images(tmp_path) == [tmp_path / name for name in wanted]
    (tmp_path / "none").mkdir()
    with pytest.raises(ValueError, match="no images"):
        list_images(tmp_path / "none")
    with pytest.raises(FileNotFoundError):
        list_images(tmp_path / "absent")


def test_write_png(tmp_path):
    path = tmp_path / "new" / "a.png"
    for image, bits, expected in (
        (RGB[::-1], 8, RGB[::-1]),
        (DEEP / 65535, 16, DEEP),
        ([[-1, 0.2, 7]], 8, [[0, 51, 255]]),
        ([[True, False]], 8, [[255, 0]]),
    ):
        write_png(path, image, bits=bits)
        stored = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        assert_array_equal(stored[..., ::-1] if stored.ndim == 3 else stored, expected)
    with pytest.raises(ValueError, match="NaN"):
        write_png(path, [[np.nan]])
