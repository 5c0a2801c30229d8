"""Outlines against the masks of the programs that draw them; raw files; workbooks."""

import base64
import io
import json
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageOps
from skimage import draw

from outline_files import roi, write_dng, write_labelme, write_rois
from striate.io import read_light, read_mask, read_outlines, read_table, write_table

DATA = Path(__file__).parent / "data"
SHAPE = (90, 120)
Y, X = np.indices(SHAPE)
TRIANGLE = [[10.2, 5.1], [70.7, 20.4], [30.3, 66.8]]
IN_TRIANGLE = draw.polygon2mask(SHAPE, np.array(TRIANGLE)[:, ::-1] - 0.5)
RING = (np.hypot(X - 50, Y - 40) < 9) & (np.hypot(X - 50, Y - 40) > 3)
PACKED_RING = (
    "Xg39`22N2N2N2OGhM0X2NlM0T20lM0T2OnM0R21lM0T20lM0T22hM0X291N2N2N2N_Z5"  # by pycocotools
)


def block(left, top, right, bottom, shape=SHAPE):
    mask = np.zeros(shape, bool)
    mask[top:bottom, left:right] = True
    return mask


def test_every_shape_has_the_pixels_that_imagej_gives_it():
    """ImageJ 1.53t wrote both files."""
    *areas, bar, line, point = read_outlines(DATA / "imagej-rois.zip", SHAPE)
    for outline, mask in zip(areas, np.load(DATA / "imagej-masks.npz")["masks"], strict=True):
        allowed = {"spline": 2, "wide line": 0.06 * mask.sum()}.get(outline.name, 0)
        assert (outline.mask() ^ mask).sum() <= allowed, outline.name
    assert (bar.role, bar.length) == ("scale", 50)
    for outline in (line, point):
        with pytest.raises(ValueError, match=f"'{outline.name}' in .* no area"):
            outline.mask()


def test_a_name_picks_outlines(tmp_path):
    moths = roi("moth", 5, 5, 20, 20), roi("moth", 50, 5, 70, 20)
    card = roi("Grey card", 0, 70, 20, 90)
    path = write_rois(tmp_path / "RoiSet.zip", *moths, card)
    assert_array_equal(
        read_mask(path, SHAPE, label="Moth"), block(5, 5, 20, 20) | block(50, 5, 70, 20)
    )
    assert_array_equal(read_mask(path, SHAPE, label="moth#2"), block(50, 5, 70, 20))
    for label, message in (None, "several outlines"), ("frog", "'moth#1', 'moth#2', 'Grey card'"):
        with pytest.raises(ValueError, match=message):
            read_mask(path, SHAPE, label=label)
    assert_array_equal(read_mask(write_rois(path, moths[0], card), SHAPE), block(5, 5, 20, 20))


def test_names_tell_roles(tmp_path):
    roles = {
        "standard": ["grey card", "Gray_Card_18%", "standard 2", "white 99%", "card"],
        "scale": ["Scale Bar:412.3:30", "scale_10mm", "ruler", "5 cm", "scalebar 2.5 in"],
        "ignore": ["ignore", "__ignore__", "Ignore twig", "ColorChecker"],
        "background": ["background", "bg2"],
        "target": ["grey moth", "grey", "scale insect", "cardinal", "1", "m1", "蛾", "0123-0456"],
    }
    named = [(name, role) for role, names in roles.items() for name in names]
    path = write_rois(tmp_path / "a.zip", *(roi(name, 0, 0, 5, 5) for name, _ in named))
    assert [(one.name, one.role) for one in read_outlines(path)] == named


def test_a_bad_outline_spares_the_others(tmp_path):
    path = write_rois(tmp_path / "a.zip", roi("far", 300, 0, 320, 9), roi("moth", 5, 5, 20, 20))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("cut.roi", b"Iout")
        archive.writestr("__MACOSX/._moth.roi", b"junk")
    far, moth, cut = read_outlines(path, SHAPE)
    assert moth.mask().sum() == 225
    for outline, message in (far, "outside the picture"), (cut, "damaged"):
        with pytest.raises(ValueError, match=message):
            outline.mask()
    for name in ("b.zip", "b.json", "b.roi"):
        (tmp_path / name).write_bytes(path.read_bytes()[:40])
        with pytest.raises(ValueError, match=f"{name} is.* damaged"):
            read_mask(tmp_path / name, SHAPE)


def test_labelme_shapes(tmp_path):
    Image.fromarray(RING[30:51, 40:61]).save(png := io.BytesIO(), "PNG")
    path = write_labelme(
        tmp_path / "moth.json",
        SHAPE,
        ("polygon", "polygon", TRIANGLE),
        ("rectangle", "rectangle", [[40, 30], [10, 5]]),
        ("circle", "circle", [[50, 40], [53, 50]]),
        ("mask", "mask", [[40, 30], [60, 50]], {"mask": base64.b64encode(png.getvalue()).decode()}),
        ("parts", "rectangle", [[0, 0], [9, 9]], {"group_id": 0}),
        ("parts", "rectangle", [[5, 5], [30, 20]], {"group_id": 0}),
        ("ruler", "linestrip", [[0, 0], [3, 4], [3, 14]]),
    )
    *areas, ruler = read_outlines(path, SHAPE)
    circle = np.hypot(X - 49.5, Y - 39.5) < np.hypot(3, 10)
    masks = IN_TRIANGLE, block(10, 5, 40, 30), circle, RING, block(0, 0, 9, 9) | block(5, 5, 30, 20)
    for outline, mask in zip(areas, masks, strict=True):
        assert_array_equal(outline.mask(), mask, outline.name)
    assert ruler.length == 15
    with pytest.raises(ValueError, match="for a picture of 120 x 90, and this one is 60 x 45"):
        read_outlines(path, (45, 60))


def test_coco_polygons_runs_and_boxes(tmp_path):
    runs = np.diff(np.flatnonzero(np.diff(RING.T.ravel(), prepend=False, append=True)), prepend=0)
    kinds = [
        {"segmentation": [np.ravel(TRIANGLE).tolist(), [90, 0, 99, 0, 99, 9, 90, 9]]},
        {"segmentation": {"size": SHAPE, "counts": runs.tolist()}},
        {"segmentation": {"size": SHAPE, "counts": PACKED_RING}},
        {"segmentation": [], "bbox": [10, 5, 30, 25]},
    ]
    content = {
        "images": [{"id": i, "file_name": f"{site}\\moth.jpg"} for i, site in enumerate("ab")],
        "categories": [{"id": 7, "name": "moth"}],
        "annotations": [{"image_id": 1, "category_id": 7, **kind} for kind in kinds],
    }
    (path := tmp_path / "coco.json").write_text(json.dumps(content))
    (tmp_path / "b").mkdir()
    Image.new("L", SHAPE[::-1]).save(picture := tmp_path / "b" / "moth.jpg")
    masks = IN_TRIANGLE | block(90, 0, 99, 9), RING, RING, block(10, 5, 40, 30)
    for outline, mask in zip(read_outlines(path, SHAPE, picture=picture), masks, strict=True):
        assert_array_equal(outline.mask(), mask)
    with pytest.raises(ValueError, match="2 pictures; say which"):
        read_mask(path, SHAPE)


@pytest.mark.parametrize("ground", [0, 255])
def test_a_picture_of_labels(tmp_path, ground, rng):
    labels = np.where(RING, 3, np.where(block(70, 60, 99, 80), 12, ground)).astype(np.uint8)
    Image.fromarray(labels).save(path := tmp_path / "labels.png")
    found = {one.name: one.mask() for one in read_outlines(path, SHAPE)}
    assert list(found) == ["3", "12"] and (found["3"] == RING).all()
    Image.fromarray(rng.integers(0, 99, SHAPE, np.uint8)).save(path)
    with pytest.raises(ValueError, match="no picture of labels"):
        read_outlines(path)


@pytest.mark.parametrize("orientation", range(2, 9))
def test_imagej_outlines_turn_with_their_photograph(tmp_path, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.fromarray(block(8, 16, 40, 24) * np.uint8(255)).save(
        picture := tmp_path / "a.jpg", exif=exif
    )
    moth = np.array(ImageOps.exif_transpose(Image.open(picture))) > 127
    path = write_rois(tmp_path / "a.zip", roi("moth", 8, 16, 40, 24))
    assert_array_equal(read_mask(path, moth.shape, picture=picture), moth)
    (unturned,) = read_outlines(path, moth.shape, picture=picture, drawn_on="upright")
    assert_array_equal(unturned.mask(), block(8, 16, 40, 24, moth.shape))
    if orientation > 4:  # where a file's size or reach tells the frame
        write_rois(path, roi("moth", 8, 100, 40, 110))
        assert read_mask(path, moth.shape, picture=picture)[105, 20]
        drawn = ("moth", "rectangle", [[8, 16], [40, 24]])
        for size, mask in (SHAPE, moth), (moth.shape, unturned.mask()):
            path = write_labelme(tmp_path / "a.json", size, drawn)
            assert_array_equal(read_mask(path, moth.shape, picture=picture), mask)


def test_a_raw_file_is_linear_light(tmp_path, monkeypatch):
    pytest.importorskip("rawpy")
    light = np.where(block(0, 0, 60, 90)[..., None], (0.4, 0.2, 0.1), (0.02, 0.05, 0.08))
    write_dng(path := tmp_path / "moth.DNG", light)
    pixels, encoding = read_light(path)
    assert encoding == "linear"
    assert_allclose(pixels[45, [20, 100]] / 65535, light[45, [20, 100]], atol=0.001)
    monkeypatch.setitem(sys.modules, "rawpy", None)
    with pytest.raises(ValueError, match="'raw' extra"):
        read_light(path)


def test_workbooks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the trip"])
    sheet = book.create_sheet()
    for row in (["Trial 3"], [], ["Scene", "Search time"], ["ćma, 1.jpg", 1.234], ["b.jpg", "x"]):
        sheet.append(row)
    book.save(path := tmp_path / "times.xlsx")
    first, second = read_table(path, ["scene"]).rows
    assert (first.text("scene"), first.number("search_time")) == ("ćma, 1.jpg", 1.234)
    with pytest.raises(ValueError, match="line 5"):
        second.number("search_time")

    write_table(path, ["scene", "n"], [{"scene": "=1+1", "n": 2.5}, {"scene": "a\1", "n": np.nan}])
    cells = [[(c.value, c.data_type) for c in row] for row in openpyxl.load_workbook(path).active]
    assert cells[1:] == [[("=1+1", "s"), (2.5, "n")], [("a\ufffd", "s"), (None, "n")]]
    assert read_table(path, ["scene"]).rows[0].text("scene") == "=1+1"
    path.write_text("scene\na.jpg")
    with pytest.raises(ValueError, match="damaged"):
        read_table(path, ["scene"])
