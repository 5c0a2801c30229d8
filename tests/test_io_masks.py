"""Masks as people draw and save them."""

import re

import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image
from scipy.ndimage import gaussian_filter

from striate.io import imread, read_mask

Y, X = np.mgrid[:60, :80]
DISK = np.hypot(X - 17, Y - 30) < 15.5  # two pixels from the border
BAR = (X > 50) & (X < 70) & (Y > 10) & (Y < 30)
PHOTO = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)


def save(folder, pixels, name="mask.png", palette=None, **options):
    picture = Image.fromarray(pixels if pixels.dtype in (bool, "u2") else pixels.astype("u1"))
    if palette:
        picture.putpalette(palette)
    picture.save(folder / name, **options)
    return folder / name


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (DISK, {}),
        (DISK * 1, {}),
        (DISK * 255, {}),
        (DISK.astype("u2"), {}),
        (DISK[..., None] * [255, 0, 0], {}),
        (DISK[..., None] * [0, 0, 1], {}),
        (DISK[..., None] * [0, 0, 0, 255], {}),
        (DISK[..., None] * [255, 0, 0, 100], {}),
        (np.dstack([DISK * 255] * 3 + [DISK * 0 + 255]), {}),
        (np.dstack([PHOTO, DISK * 255]), {}),
        (~DISK * 1, {"palette": [255, 255, 255, 0, 0, 0]}),
        (DISK * 255, {"name": "mask.jpg"}),
        (DISK * 255, {"name": "mask.jpg", "quality": 100}),
        (DISK[..., None] * [255, 255, 255], {"name": "mask.jpg", "quality": 60}),
    ],
)
def test_one_shape_however_saved(tmp_path, pixels, options):
    assert_array_equal(read_mask(save(tmp_path, pixels, **options), (60, 80, 3)), DISK, strict=True)


@pytest.mark.parametrize("colour", [[255, 255, 255], [255, 40, 0]])
def test_a_soft_outline_is_cut_at_half_height(tmp_path, colour):
    soft = np.rint(gaussian_filter(DISK * 1.0, 1)[..., None] * colour)
    assert_array_equal(read_mask(save(tmp_path, soft)), soft[..., 0] > 127.5)


@pytest.mark.parametrize(
    ("pixels", "options", "listed", "label"),
    [
        (DISK + 2 * BAR, {}, "1, 2", 2),
        (DISK * 255 + 128 * BAR, {}, "128, 255", "128"),
        (DISK + 2 * BAR, {"palette": [0, 0, 0, 128, 0, 0, 0, 128, 0]}, "1, 2", 2),
        (np.dstack([DISK, BAR, 0 * BAR]) * 255, {}, "#00ff00, #ff0000", "#00FF00"),
        (np.dstack([DISK, BAR, 0 * BAR, DISK | BAR]) * 255, {}, "#00ff00, #ff0000", "#00ff00"),
        (np.where(BAR, 255, (Y > 40) * (X // 8) * 20), {}, "20, 40", 255),
        (~BAR + 1, {}, "1, 2", 1),
    ],
)
def test_several_labels_must_be_chosen(tmp_path, pixels, options, listed, label):
    path = save(tmp_path, pixels, **options)
    with pytest.raises(ValueError, match=f"labels .{listed}.*label="):
        read_mask(path)
    assert_array_equal(read_mask(path, label=label), BAR)


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (DISK * 0, {}, "empty"),
        (DISK, {"label": 9}, "no pixel has label 9"),
        (DISK, {"label": "moth"}, "a label is a number"),
        (DISK * 0 + 255, {}, "full"),
        (DISK[1:], {}, "another size.*80 x 59 against 80 x 60"),
        (DISK.T, {}, "upright"),
        (PHOTO, {}, "labels"),
        (np.dstack([DISK, BAR, 0 * BAR]) * 255, {"name": "mask.jpg"}, "labels"),
        (DISK * 255 + BAR * 128, {"name": "mask.jpg"}, "labels"),
    ],
)
def test_errors_name_the_cause(tmp_path, pixels, options, cause):
    path = save(tmp_path, pixels, options.get("name", "mask.png"))
    with pytest.raises(ValueError, match=cause):
        read_mask(path, (60, 80), label=options.get("label"))


MOTH = np.rint(gaussian_filter(PHOTO * 1.0, (1, 1, 0)) * 2 - 140).clip(0, 220)
SOFT = gaussian_filter(DISK * 1.0, 0.7)


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (~DISK, {}),
        (~DISK, {"name": "mask.tif"}),
        (~DISK * 1, {}),
        (~DISK * 255, {}),
        (~DISK * 255, {"name": "mask.jpg"}),
        (~DISK * 255, {"name": "mask.webp"}),
        (~DISK * np.uint16(65535), {}),
        (np.rint(255 - 255 * SOFT), {}),
        (DISK * 255, {"palette": [255 - i // 3 for i in range(768)]}),
        (np.dstack([PHOTO, ~DISK * 255]), {}),
        (np.dstack([PHOTO, np.rint(255 - 255 * SOFT)]), {}),
        (~DISK[..., None] * [255, 255, 255, 255], {}),
        (~DISK[..., None] * [0, 0, 0, 255], {}),
    ],
)
def test_the_compact_region_of_an_inverted_mask(tmp_path, pixels, options):
    path = save(tmp_path, pixels, **options)
    lossy = path.suffix in (".jpg", ".webp")
    assert (read_mask(path) != DISK).sum() <= lossy * 0.03 * DISK.sum()
    assert_array_equal(read_mask(path, if_inverted="keep"), ~read_mask(path))
    with pytest.raises(ValueError, match="may be inverted") as asked:
        read_mask(path, if_inverted="ask")
    ground, shape = re.findall(r"label=([#\w]+)", str(asked.value))
    assert_array_equal(read_mask(path, label=shape), read_mask(path))
    assert_array_equal(read_mask(path, label=ground), ~read_mask(path))


@pytest.mark.parametrize(
    ("pixels", "options"),
    [
        (255 - DISK * 100, {}),
        (255 - DISK[..., None] * [0, 255, 255], {}),
        (255 - DISK[..., None] * [0, 255, 255], {"name": "mask.jpg", "subsampling": 0}),
        (np.where(DISK[..., None], PHOTO, 255), {}),
        (np.where(DISK[..., None], MOTH, 255), {}),
        (np.where(DISK, MOTH[..., 0], 255), {}),
        (np.where(DISK[..., None], MOTH, 255), {"name": "mask.jpg", "quality": 90}),
        (np.rint(255 + SOFT[..., None] * (MOTH - 255)), {}),
    ],
)
def test_a_colour_or_a_cut_out_on_white_is_always_the_shape(tmp_path, pixels, options):
    path = save(tmp_path, pixels, **options)
    exact = path.suffix == ".png" and (pixels[~DISK] == 255).all()
    for if_inverted in ("flip", "ask", "keep"):
        wrong = read_mask(path, if_inverted=if_inverted) != DISK
        assert wrong.sum() <= (0 if exact else 0.03 * DISK.sum())


def test_imagej_marks_what_it_stores_as_255(tmp_path):
    options = {"photometric": "miniswhite", "description": "ImageJ=1.54f\n", "metadata": None}
    for region in (DISK, X < 50):
        tifffile.imwrite(tmp_path / "mask.tif", region * np.uint8(255), **options)
        assert_array_equal(read_mask(tmp_path / "mask.tif"), region)


def test_a_map_without_data_outside_its_shape(tmp_path):
    values = np.where(DISK, 1, np.nan).astype(np.float32)
    tifffile.imwrite(tmp_path / "a.tif", values, extratags=[(42113, "s", 0, "nan", True)])
    assert_array_equal(read_mask(tmp_path / "a.tif"), DISK)


def test_large_regions_are_kept_or_asked_about(tmp_path):
    inner = (X > 5) & (X < 74) & (Y > 5) & (Y < 54)
    for region in (X < 60, inner):
        assert_array_equal(read_mask(save(tmp_path, region)), region)
    framed = np.pad(np.pad(~BAR, 100, constant_values=True), 1)
    for region in (~inner, framed):
        with pytest.raises(ValueError, match="may be inverted"):
            read_mask(save(tmp_path, region))


def test_black_on_white_and_allowed_emptiness(tmp_path):
    assert_array_equal(read_mask(save(tmp_path, ~DISK * 255, "a.jpg"), label=0), DISK)
    assert not read_mask(save(tmp_path, DISK * 0), allow_empty=True).any()


def test_a_plain_mask_fits_the_upright_photograph(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    photo = imread(save(tmp_path, np.rot90(DISK * 255), "photo.jpg", exif=exif))
    assert_array_equal(read_mask(save(tmp_path, DISK), photo.shape), photo > 0.5)
