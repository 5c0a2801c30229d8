"""A study from end to end, on folders as researchers keep them."""

import csv
import json
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from PIL import Image
from skimage import color, data

from outline_files import roi, write_dng, write_labelme, write_rois
from striate import io, target
from striate._colour import to_srgb
from striate.camouflage import Eye, Settings, receptor_contrasts, standard_measures, study
from striate.cli import main

SHAPE = (160, 240)
MOTH, OTHER, CARD = (100, 60, 130, 84), (140, 60, 170, 84), (0, 130, 40, 160)


def block(left, top, right, bottom):
    return np.pad(
        np.ones((bottom - top, right - left), bool), ((top, 160 - bottom), (left, 240 - right))
    )


def light(moth=(0.3, 0.1, 0.05), other=None):
    scene = (0.2 + data.gravel()[:160, :240, None] / 255) * [0.25, 0.2, 0.15]
    for box, colour in (MOTH, moth), (OTHER, other), (CARD, 0.18):
        if colour is not None:
            scene[block(*box)] = colour
    return scene


def photograph(path, scene=None, zoom=1, **options):
    pixels = np.uint8(255.5 * to_srgb(light() if scene is None else scene))
    Path(path).parent.mkdir(exist_ok=True, parents=True)
    Image.fromarray(pixels.repeat(zoom, 0).repeat(zoom, 1)).save(path, **options)
    return pixels


def numbers(row):
    prefixes = ("distinctness", "gabrat", "near", "background", "target_")
    return {key: value for key, value in row.items() if key.startswith(prefixes) and value == value}


def by_photograph(found):
    return {row["photograph"]: row for row in found.rows}


@pytest.fixture(autouse=True)
def _inside(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def test_every_kind_of_outline_is_paired_and_gives_the_librarys_numbers():
    for name in [*"abcdef", "one/g", "two/g", "h/h"]:
        pixels = photograph(f"in/{name}.png")
    moth = roi("moth", *MOTH)
    for name in "a.zip", "RoiSet_B.zip", "one/g.zip", "two/g_rois.zip", "h/RoiSet.zip":
        write_rois(f"in/{name}", moth)
    roi("0072-0115", *MOTH).tofile("in/c_moth.roi")
    write_labelme(
        Path("in/d.json"), SHAPE, ("moth", "rectangle", [MOTH[:2], MOTH[2:]]), picture="old.png"
    )
    Path("in/masks").mkdir()
    Image.fromarray(block(*MOTH)).save("in/masks/e.png")
    annotation = {"image_id": 1, "category_id": 1, "bbox": [100, 60, 30, 24]}
    coco = {"images": [{"id": 1, "file_name": "f.png"}], "annotations": [annotation]}
    Path("in/instances.json").write_text(json.dumps(coco))
    Path("in/a.png.json").write_text("{}")  # some other program's

    found = study("in")
    expected = standard_measures(pixels, block(*MOTH)).columns()
    expected["distinctness"] = target.distinctness(pixels, block(*MOTH)).score
    assert len(found.rows) == 9 and not found.failures
    for row in found.rows:
        assert numbers(row) == pytest.approx(numbers(expected)) and row["rank"] == 1
    published = target.gabrat(color.rgb2lab(pixels)[..., 0], block(*MOTH), angles=4)
    assert expected["gabrat_L"] == pytest.approx(published, abs=1e-4)


def test_other_targets_are_not_background():
    for name, other in ("a", (0.3, 0.1, 0.05)), ("b", (0, 0, 1)):
        photograph(f"in/{name}.png", light(other=other))
        write_rois(f"in/{name}.zip", roi("moth", *MOTH), roi("other", *OTHER))
    rows = study("in").rows
    assert (rows[0]["photograph"], rows[0]["target"], rows[0]["rank"]) == ("b.png", "other", 1)
    first, second = (numbers(row) for row in rows if row["target"] == "moth")
    assert first == pytest.approx(second, abs=1e-4)


def test_a_card_undoes_cast_and_exposure_in_srgb_linear_and_raw_files():
    pytest.importorskip("rawpy")
    photograph("in/plain.png")
    photograph("in/warm.png", light() * [1.5, 1, 0.5])
    write_dng("in/raw.dng", light() * [0.5, 0.6, 0.9])
    for name in "plain", "warm", "raw":
        write_rois(f"in/{name}.zip", roi("moth", *MOTH), roi("grey card 18%", *CARD))
    rows = by_photograph(study("in"))
    for key, error in ("distinctness", 0.1), ("background_b_mean", 0.5), ("target_L_mean", 0.5):
        assert rows["warm.png"][key] == pytest.approx(rows["plain.png"][key], abs=error)
    for key in "background_a_mean", "background_b_mean", "background_L_mean":
        assert rows["raw.dng"][key] == pytest.approx(rows["plain.png"][key], abs=0.5)

    tifffile.imwrite("in/counts.tif", np.uint16(light() * [3000, 4000, 2000]))
    shutil.copy("in/plain.zip", "in/counts.zip")
    assert "--encoding" in by_photograph(study("in"))["counts.tif"]["error"]
    counts = by_photograph(study("in", settings=Settings(encoding="linear")))["counts.tif"]
    assert counts["near_delta_E"] == pytest.approx(rows["plain.png"]["near_delta_E"], abs=0.5)


def test_scale_bars_undo_resolution_and_framings_are_ranked_apart():
    fine = light().repeat(3, 0).repeat(3, 1) * (
        0.3 + np.tile(data.grass()[:480, :360, None], (1, 2, 1)) / 255
    )
    photograph("in/a.png", fine.reshape(160, 3, 240, 3, 3).mean(axis=(1, 3)))
    photograph("in/b.png", fine)
    for name, zoom, bar in ("a", 1, "scale bar 5 cm"), ("b", 3, "Scale Bar:300:50"):
        line = roi(bar, *np.multiply((100, 150, 200, 150), zoom), "LINE")
        write_rois(f"in/{name}.zip", roi("moth", *np.multiply(MOTH, zoom).tolist()), line)
    a, b = by_photograph(study("in", settings=Settings(distance=0.9))).values()
    small, large = sorted((a, b), key=lambda row: row["photograph"])
    assert (small["pixels_per_mm"], large["pixels_per_mm"], large["working_scale"]) == (2, 6, 2)
    assert small["pixels_per_degree"] == pytest.approx(31.416, abs=1e-3)
    assert small["area_mm2"] == large["area_mm2"] == 180
    assert a.pop("distinctness") == pytest.approx(b.pop("distinctness"), abs=0.2)
    assert numbers(a) == pytest.approx(numbers(b), abs=0.1) and {a["rank"], b["rank"]} == {1, 2}
    assert "0.43 m is assumed" in study("in").warnings[0]

    found = study("in", settings=Settings(ignore=["scale bar 5 cm", "Scale Bar:300:50"]))
    assert [row["rank"] for row in found.rows if "rank" in row] == [1, 1]
    assert "2 separate groups" in found.warnings[0]


def test_a_large_turned_photograph_scores_as_its_array_does():
    exif = Image.Exif()
    exif[274] = 6
    photograph("in/a.jpg", zoom=9, exif=exif, quality=95)
    write_rois("in/a.zip", roi("moth", *np.multiply(MOTH, 9).tolist()))
    found, pixels = study("in"), io.read_pixels("in/a.jpg")
    mask = np.rot90(block(*MOTH).repeat(9, 0).repeat(9, 1), -1)
    expected = pytest.approx(target.distinctness(pixels, mask).score, abs=0.1)
    assert found.rows[0]["distinctness"] == expected and "EXIF" in found.warnings[0]


def test_a_fault_costs_only_its_row(capsys):
    for name in "abcd":
        photograph(f"in/{name}.png")
    write_rois(
        "in/a.zip", roi("moth", *MOTH), roi("far", 900, 9, 950, 50), roi("cut", 0, 0, 9, 9, "LINE")
    )
    for name in "b", "lost_7":
        write_rois(f"in/{name}.zip", roi("moth", *MOTH))
    Path("in/b.png").write_bytes(Path("in/b.png").read_bytes()[:999])
    Path("in/c.json").write_text('{"shapes": [')
    assert main(["camouflage", "in"]) == 1
    rows = list(csv.DictReader(Path("in_camouflage.csv").read_text().splitlines()))
    reasons = [
        "",
        "outside the picture",
        "is a line",
        "truncated",
        "damaged",
        "no outlines",
        "matches no",
    ]
    for row, reason in zip(rows, reasons, strict=True):
        assert reason in row["error"] and row["rank"] == ("" if reason else "1")
    assert "6 of 7 rows failed" in capsys.readouterr().err


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_report_stands_alone_and_names_stay_text(capsys):
    name = '=<script>$\\x$ 蛾 & "b"'
    photograph("in/a.png")
    write_rois("in/a.zip", roi(name, *MOTH), roi("ruler", 100, 150, 200, 150, "LINE"))
    rows = [
        {"Photo": "A", "Distance": 2, "Scale length": 50, "Species": "betularia", "rank": "x"},
        {"Photo": "z.png"},
    ]
    io.write_table("notes.xlsx", list(rows[0]), rows)
    command = ["camouflage", "in", "--out", "in/results/moths.xlsx", "--table", "notes.xlsx"]
    assert main(command) == 0
    assert "'z.png' names no photograph" in capsys.readouterr().err

    (row,) = io.read_table("in/results/moths.xlsx", ["rank"]).rows
    assert (row.text("target"), row.text("species"), row.text("input_rank")) == (
        name,
        "betularia",
        "x",
    )
    assert row.number("pixels_per_degree") == pytest.approx(69.81, abs=0.01)
    page = Page(Path("in/results/moths.html").read_text("utf-8"))
    assert "script" not in page.tags and name in page.text
    assert all(link.startswith(("data:image/", "#")) for link in page.links)
    assert "as seen from 2 m" in page.text and "fitted to people" in page.text
    assert name in "".join(ElementTree.parse("in/results/moths_ranking.svg").getroot().itertext())
    assert len(io.read_table("in/results/moths_spectra.xlsx", ["energy"]).rows) == 3 * 17

    assert main(command) == 0  # its own outputs are neither inputs nor in the way
    Path("in/results/moths.html").write_text("my edits")
    assert main(command) == 2 and "moths.html has changed" in capsys.readouterr().err


def test_another_animals_eye(capsys):
    catches = np.dstack([light(), light()[..., :2].mean(axis=2)]).astype(np.float32)
    tifffile.imwrite("in/a.tif", np.moveaxis(catches, 2, 0), imagej=True, metadata={"axes": "ZYX"})
    write_rois("in/a.zip", roi("moth", *MOTH))
    eye = "--weber .05 .07 .1 --luminance-channel 3 --luminance-weber .1 --acuity 6"
    assert main(["camouflage", "in", *eye.split(), "--pixels-per-degree", "40"]) == 0
    assert "fitted to people" in capsys.readouterr().out
    (row,) = io.read_table("in_camouflage.csv", ["rank"]).rows
    expected = receptor_contrasts(
        catches, block(*MOTH), Eye([0.05, 0.07, 0.1], 0.1, 3, 6), pixels_per_degree=40
    )
    assert {key: row.number(key) for key in expected} == pytest.approx(expected)
    assert "distinctness" not in row.cells and row.number("gabrat_l") > 0
    assert "4" in study("in", settings=Settings(eye=Eye([0.05] * 3))).rows[0]["error"]
