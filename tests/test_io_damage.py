"""Damaged files are refused, and the harmless quirks of real cameras are not."""

import io
import struct

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image
from skimage import data

from striate.io import imread, read_pixels

PHOTO = data.astronaut()[:192, :256]


def jpeg(mode="RGB", **options):
    Image.fromarray(PHOTO).convert(mode).save(buffer := io.BytesIO(), "JPEG", quality=90, **options)
    return buffer.getvalue()


def zeroed_scan_header(whole):
    start = whole.index(b"\xff\xda")
    end = start + 2 + whole[start + 3]
    return whole[: end - 3] + bytes(3) + whole[end:]


QUIRKS = {
    "none": lambda whole: whole,
    "zeroed scan header": zeroed_scan_header,
    "bytes between segments": lambda whole: whole.replace(b"\xff\xdb", b"\0\1\2\xff\xdb", 1),
    "unknown JFIF version": lambda whole: whole.replace(b"JFIF\0\1", b"JFIF\0\3"),
    "padding before the end": lambda whole: whole[:-2] + bytes(700) + whole[-2:],
    "stray bytes before the end": lambda whole: whole[:-2] + b"\1\2\3\4\5\6\7\x08" + whole[-2:],
    "a video after the end": lambda whole: whole + b"\0\0\0\x18ftypmp42" + whole[500:900],
}
DAMAGE = {
    "missing middle": lambda whole: whole[:4000] + whole[6000:],
    "zeroed block": lambda whole: whole[:4000] + bytes(4096) + whole[8096:],
    "zeroed tail": lambda whole: whole[:4000] + bytes(9 * len(whole)) + whole[-2:],
    "repeated block": lambda whole: whole[:6000] + whole[4000:],
    "early end": lambda whole: whole[:6000] + b"\xff\xd9",
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_quirk_is_read_and_hides_no_damage(tmp_path, quirk):
    (path := tmp_path / "a.jpg").write_bytes(QUIRKS[quirk](jpeg()))
    assert_array_equal(read_pixels(path), Image.open(io.BytesIO(jpeg())))
    path.write_bytes(DAMAGE["missing middle"](path.read_bytes()))
    with pytest.raises(ValueError, match=r"a\.jpg is truncated or damaged"):
        imread(path)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(
    "options",
    [{}, {"progressive": True}, {"restart_marker_rows": 1}, {"mode": "L"}, {"mode": "CMYK"}],
)
def test_damaged_jpeg(tmp_path, damage, options):
    (path := tmp_path / "a.jpg").write_bytes(DAMAGE[damage](jpeg(**options)))
    with pytest.raises(ValueError, match="damaged"):
        imread(path)


def test_any_zeroed_sector(tmp_path):
    whole, path = jpeg(), tmp_path / "a.jpg"
    for start in range(1024, len(whole) - 600, 256):
        path.write_bytes(whole[:start] + bytes(512) + whole[start + 512 :])
        with pytest.raises(ValueError, match="damaged"):
            imread(path)


@pytest.mark.parametrize("options", [{}, {"optimize": True}, {"progressive": True}])
def test_a_blank_picture_is_not_damage(tmp_path, options):
    Image.new("RGB", (600, 600)).save(tmp_path / "a.jpg", **options)
    assert not imread(tmp_path / "a.jpg").any()


def test_unusual_subsampling(tmp_path):
    for factor in (cv2.IMWRITE_JPEG_SAMPLING_FACTOR_411, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_440):
        cv2.imwrite(
            str(path := tmp_path / "a.jpg"), PHOTO, [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, factor]
        )
        with Image.open(path) as shown:
            assert_array_equal(read_pixels(path), shown)


@pytest.mark.parametrize("writer", ["libtiff", "tifffile"])
def test_damaged_jpeg_inside_a_tiff(tmp_path, writer):
    path = tmp_path / "a.tif"
    if writer == "libtiff":  # whose strips share their tables
        Image.fromarray(PHOTO).save(path, compression="jpeg")
    else:
        tifffile.imwrite(path, PHOTO, compression="jpeg", tile=(128, 128))
    assert np.abs(imread(path) - PHOTO / 255).mean() < 0.02
    whole = path.read_bytes()
    path.write_bytes(whole[:3000] + b"\xff\xd9" + whole[3002:])
    with pytest.raises(ValueError, match="damaged"):
        imread(path)


@pytest.mark.parametrize("count", [1, 3, 150])
def test_a_circle_of_pages(tmp_path, count):
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, np.zeros((count, 8, 8), "u1"), photometric="minisblack", metadata=None)
    with tifffile.TiffFile(path) as tiff:
        first, last_link = tiff.pages[0].offset, tiff.pages.next_page_offset
    whole = bytearray(path.read_bytes())
    struct.pack_into("<I", whole, last_link, first)
    path.write_bytes(whole)
    with pytest.raises(ValueError, match="circle"):
        imread(path, page=0)


@pytest.mark.parametrize("kind", ["floats", "profile"])
def test_a_tiff_that_has_lost_its_last_tag(tmp_path, kind):
    path = tmp_path / "a.tif"
    if kind == "floats":
        cv2.imwrite(str(path), np.float32(PHOTO), [cv2.IMWRITE_TIFF_COMPRESSION, 1])
    else:
        profile = imagecodecs.cms_profile("adobergb")
        Image.fromarray(PHOTO).save(path, compression="tiff_lzw", icc_profile=profile)
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(ValueError, match="truncated"):
        imread(path)


def test_an_imagej_stack_cut_short(tmp_path):
    tifffile.imwrite(
        path := tmp_path / "a.tif", np.ones((5, 40, 40), "u1"), imagej=True, truncate=True
    )
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(ValueError, match="truncated"):
        imread(path)
