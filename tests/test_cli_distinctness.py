"""`striate distinctness`, for one target and for a spreadsheet of them."""

import csv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tifffile
from matplotlib import pyplot
from PIL import Image
from scipy.stats import spearmanr
from skimage.color import rgb2lab

from dask_cluster import cluster  # noqa: F401
from oracles.gabrat import scipy_gabrat
from outline_files import roi, write_rois
from striate import io, target
from striate.cli import main
from striate.target import MEASURES
from target_scenes import disk, eight_bit, linear, texture, with_target

REDS = np.linspace(0.4, 0.9, 10)
TIMES = [9.5, 8.25, 8.5, 6.5, 5.5, 4.5, 3.5, 2.5, 1.25, 1.5]


def scene(index):
    return eight_bit(with_target((REDS[index], 0.5, 0.25))[0])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for index in range(len(REDS)):
        io.write_png(f"s{index}.png", scene(index))
    io.write_png("mask.png", disk())
    io.write_png("empty.png", eight_bit(texture()))
    lines = [f"s{index}.png,mask.png,{time}" for index, time in enumerate(TIMES)]
    Path("list.csv").write_text("\n".join(["scene,mask,time", *lines]))


def run(line):
    return main(["distinctness", "--quiet", *line.split()])


def read(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def scores(path):
    return [float(row["distinctness"]) for row in read(path)]


def test_one_scene_gives_every_measure_and_pictures(capsys):
    assert run("s9.png mask.png") == 0
    (row,) = read("s9_distinctness.csv")
    result = target.distinctness(scene(9), disk())
    empty = target.empty_scene(scene(9), disk())
    difference = (scene(9) / 255 - empty / 255) @ [0.2126, 0.7152, 0.0722]
    expected = result.parts | {
        "distinctness": result.score,
        "gabrat": scipy_gabrat(rgb2lab(scene(9))[..., 0], disk()),
        "vp": target.vp(scene(9), empty),
        "rmse": np.sqrt(np.mean(difference**2)),
    }
    assert {name: float(row[name]) for name in MEASURES} == pytest.approx(expected, rel=1e-3)
    assert f"{result.score:.4g}" in capsys.readouterr().out
    assert io.imread("s9_distinctness.png").std() > 0.1
    assert io.imread("s9_distinctness_vp.png").std() > 0.1


def test_a_grey_card_undoes_a_cast_and_framings_are_ranked_apart(capsys):
    card = disk(15, (30, 30))
    light = np.where(card[..., None], 0.18, linear(scene(9) / 255))
    io.write_png("card.png", card)
    np.save("plain.npy", light)
    np.save("warm.npy", light * [1.5, 1, 0.5])
    io.write_png("crop.png", scene(9)[40:120, 60:160])
    io.write_png("crop_mask.png", disk()[40:120, 60:160])
    Path("field.csv").write_text(
        "scene,mask,grey card,encoding\n"
        "plain.npy,mask.png,card.png,linear\n"
        "warm.npy,mask.png,card.png,linear\n"
        "crop.png,crop_mask.png,,\n"
    )
    assert run("field.csv --no-vp") == 0
    plain, warm, _ = scores("field_distinctness.csv")
    assert warm == pytest.approx(plain, abs=1e-3)
    printed = capsys.readouterr()
    assert printed.out.count("easiest to find first") == 2 and "ranked apart" in printed.err


def test_imagej_outlines_turn_with_a_portrait_photograph():
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(scene(9)).save("portrait.png", exif=exif)
    write_rois("RoiSet.zip", roi("moth", 97, 67, 124, 94), roi("grey card", 10, 10, 40, 40))
    options = "RoiSet.zip --label moth --standard RoiSet.zip --no-vp --out"
    assert run(f"portrait.png {options} turned.csv") == run(f"s9.png {options} plain.csv") == 0
    assert scores("turned.csv") == pytest.approx(scores("plain.csv"), abs=0.1)

    Path("both.csv").write_text("path,mask\ns9.png,RoiSet.zip\nportrait.png,RoiSet.zip\n")
    assert main(["features", "both.csv", "--sets", "bif", "--out", "bif.csv"]) == 0
    plain, turned = (float(row["bif_s1_flat"]) for row in read("bif.csv"))
    assert turned == pytest.approx(plain, abs=0.01)


def test_a_box_or_an_empty_scene_can_replace_the_mask():
    expected = target.distinctness(scene(9), disk()).score
    assert run("s9.png --empty empty.png --no-vp --out results") == 0
    assert scores("results/s9_distinctness.csv") == [pytest.approx(expected)]
    assert run("s9.png --box 97 67 27 27 --no-vp --out box.csv") == 0
    box = np.zeros_like(disk())
    box[67:94, 97:124] = True
    assert scores("box.csv") == [pytest.approx(target.distinctness(scene(9), box).score)]
    assert expected - 1 < scores("box.csv")[0] < expected  # its outline is not the target's
    assert read("box.csv")[0]["gabrat"] == ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("s0.png mask.png --box 1 1 5 5", "give one"),
        ("s0.png --box 230 0 20 20", "does not lie within"),
        ("s0.png --box 1 2 3", "four whole numbers"),
        ("s0.png --empty s0.png", "they are the same"),
        ("s0.png absent.png", "absent.png"),
        ("s0.png mask.png --out s0.csv", "would be overwritten"),
        ("s0.png mask.png --out why.png", "ends in .csv"),
        ("list.csv --out list.csv", "would be overwritten"),
        ("list.csv mask.png", "in its columns"),
    ],
)
def test_mistakes_get_a_message(line, message, capsys):
    assert run(line) == 2
    assert message in capsys.readouterr().err


def test_files_as_laboratories_save_them_score_as_clean_ones(capsys):
    io.write_png("inverted.png", ~disk())
    io.write_png("most.png", ~disk(20, (0, 0)))
    io.write_png("moved.png", eight_bit(1.1 * np.roll(texture(), (1, -3), axis=(0, 1))))
    tifffile.imwrite("12.tif", np.uint16(np.rint(scene(9) / 255 * 4095)), photometric="rgb")
    holed = np.where(disk(20, (0, 0))[..., None], -9999, linear(scene(9) / 255)).astype(np.float32)
    tifffile.imwrite("map.tif", holed, photometric="rgb", extratags=[(42113, "s", 0, "-9999")])
    Path("lab.csv").write_text(
        "scene,mask,empty,surround,encoding,white\n"
        "s9.png,mask.png,empty.png,,,\n"
        "s9.png,inverted.png,empty.png,,,\n"
        "s9.png,,moved.png,,,\n"
        "s9.png,mask.png,,most.png,,\n"
        "12.tif,mask.png,,,srgb,4095\n"
        "map.tif,mask.png,,,linear,\n"
    )
    assert run("lab.csv") == 0
    clean, *others = scores("lab_distinctness.csv")
    assert others == pytest.approx([clean] * 5, abs=0.05)
    rows = read("lab_distinctness.csv")
    for name in "vp", "rmse":
        assert float(rows[2][name]) == pytest.approx(float(rows[0][name]), rel=0.05)
    assert float(rows[5]["gabrat"]) == pytest.approx(float(rows[0]["gabrat"]), abs=1e-4)
    assert run("s9.png mask.png --channel 0 --no-vp --out red.csv") == 0
    assert scores("red.csv") == [pytest.approx(target.distinctness(scene(9)[..., 0], disk()).score)]
    for options, wanted in ("", "--encoding"), ("--encoding srgb", "white"):
        assert run(f"12.tif mask.png {options}") == 2
        assert wanted in capsys.readouterr().err


def test_only_the_job_s_own_files_are_replaced(capsys):
    photograph = Path("s1.png").read_bytes()
    assert run("s0.png mask.png --no-vp --out s1.csv") == 2
    assert "--overwrite" in capsys.readouterr().err
    assert Path("s1.png").read_bytes() == photograph
    assert not Path("s1.csv").exists()
    Path("s1_vp.png").write_bytes(photograph)
    for flag in "--overwrite", "":
        assert run(f"s0.png mask.png --no-vp --out s1.csv {flag}") == 0
    assert Path("s1.png").read_bytes() != photograph == Path("s1_vp.png").read_bytes()

    Path("notes.csv").write_text("mine")
    Path("mine.npz").write_text("mine")
    assert run("list.csv --no-vp --out notes.csv") == 2
    assert run("list.csv --no-vp --fit mine.npz") == 2
    assert Path("notes.csv").read_text() == Path("mine.npz").read_text() == "mine"


def test_an_agreement_does_not_outlive_its_times():
    assert run("list.csv --no-vp") == 0
    assert Path("list_distinctness_agreement.csv").exists()
    Path("list.csv").write_text("scene,mask\ns0.png,mask.png\n")
    assert run("list.csv --no-vp") == 0
    assert not Path("list_distinctness_agreement.csv").exists()


def test_table_reports_agreement_and_refits():
    assert run("list.csv --no-vp --fit mine.npz") == 0
    found = scores("list_distinctness.csv")
    assert found == [target.distinctness(scene(i), disk()).score for i in range(len(REDS))]
    first = read("list_distinctness_agreement.csv")[0]
    assert float(first["spearman"]) == pytest.approx(-spearmanr(found, TIMES)[0])
    assert float(first["low"]) < float(first["spearman"]) < float(first["high"])

    assert run("list.csv --no-vp --model mine.npz") == 2  # would mix two models' results
    assert run("list.csv --no-vp --model mine.npz --restart") == 0
    model = target.DistinctnessModel.load("mine.npz")
    expected = target.distinctness(scene(0), disk(), model=model).score
    assert scores("list_distinctness.csv")[0] == expected != found[0]


def test_targets_are_ranked(capsys):
    Path("list.csv").write_text("mask,scene\n" + "".join(f"mask.png,s{i}.png\n" for i in range(10)))
    assert run("list.csv --no-vp") == 0
    lines = capsys.readouterr().out.split("easiest to find first:\n")[1].splitlines()[:10]
    order = np.argsort(scores("list_distinctness.csv"))[::-1]
    assert [line.split()[-1] for line in lines] == [f"s{index}.png" for index in order]


def test_a_spreadsheet_s_file_reads_as_a_clean_one():
    lines = [f"s{i}.png;mask.png;{time};8,5".replace(".5;", ",5;") for i, time in enumerate(TIMES)]
    lines = [line.replace(".25;", ",25;") for line in lines]
    text = ["Moth trial;;;", "", "Scene;MASK;Search time;Pixels per degree", *lines, ";;;"]
    Path("excel.csv").write_bytes("\r\n".join(text).encode("utf-8-sig"))
    saved = target.distinctness_table("excel.csv", with_vp=False)
    clean = target.distinctness_table("list.csv", with_vp=False, pixels_per_degree=8.5)
    assert saved.times == clean.times == TIMES
    assert [row["distinctness"] for row in saved.rows] == [r["distinctness"] for r in clean.rows]


def test_bad_rows_are_reported_and_the_rest_written(capsys):
    io.write_png("black.png", np.zeros(disk().shape))
    Path("mixed.csv").write_text(
        "scene,mask,box,time,size\n"
        "s0.png,mask.png,,1,=1+1\n"
        "absent.png,mask.png,,1,\n"
        "s1.png,black.png,,1,\n"
        "s2.png,mask.png,,soon,\n"
        "s3.png,,97 67 27 27,,\n"
    )
    assert run("mixed.csv --no-vp --pictures --out out.csv") == 1
    rows = read("out.csv")
    assert [bool(row["distinctness"]) for row in rows] == [True, False, False, False, True]
    for row, reason in zip(rows[1:4], ("absent.png", "is empty", "line 5"), strict=True):
        assert reason in row["error"]
    assert rows[0]["input_size"] == "'=1+1"
    assert "3 of 5 rows failed" in capsys.readouterr().err
    assert sorted(path.name for path in Path("out_pictures").iterdir()) == [
        "0001_s0.png",
        "0005_s3.png",
    ]


@pytest.mark.parametrize("threads", [1, 2])
def test_pictures_leave_no_figure_open(threads):
    Path("two.csv").write_text("scene,mask\ns0.png,mask.png\ns1.png,mask.png")
    before = pyplot.get_fignums()
    assert run(f"two.csv --pictures --threads {threads}") == 0
    assert len(list(Path("two_distinctness_pictures").iterdir())) == 4
    assert pyplot.get_fignums() == before
    shown = target.distinctness(scene(0), disk()).plot()
    assert shown is pyplot.gcf()
    pyplot.close(shown)


def test_a_surround_cell_is_a_margin_or_else_a_file():
    io.write_png("near.png", disk(50))
    lines = [f"s9.png,mask.png,{cell}" for cell in ("2", "2.0E+00", "near.png")]
    Path("near.csv").write_text("\n".join(["scene,mask,surround", *lines]))
    assert run("near.csv --no-vp") == 0
    direct = [target.distinctness(scene(9), disk(), surround=s).score for s in (2, 2, disk(50))]
    assert scores("near_distinctness.csv") == pytest.approx(direct)


def test_a_second_run_redoes_only_what_changed(monkeypatch):
    assert run("list.csv --no-vp") == 0
    before = scores("list_distinctness.csv")
    io.write_png("s0.png", scene(9))
    opened, read_light = [], io.read_light
    monkeypatch.setattr(io, "read_light", lambda p, **k: opened.append(p) or read_light(p, **k))
    assert run("list.csv --no-vp") == 0
    assert [path.name for path in opened] == ["s0.png"]
    assert scores("list_distinctness.csv") == [before[9], *before[1:]]


def test_executors_and_dask_give_the_local_results(cluster):  # noqa: F811
    local = target.distinctness_table("list.csv", "local.csv", with_vp=False)
    with ThreadPoolExecutor(2) as executor:
        assert target.distinctness_table("list.csv", with_vp=False, executor=executor) == local
    assert run(f"list.csv --no-vp --out dask.csv --scheduler {cluster.scheduler_address}") == 0
    assert read("dask.csv") == read("local.csv")


def test_a_scene_with_no_mask_gets_a_map(capsys):
    assert run("s9.png --size 28 --places 3") == 0
    rows, found = read("s9_distinctness_map.csv"), target.distinct_places(scene(9), 3, size=28)
    assert [[int(row["x"]), int(row["y"])] for row in rows] == found.places.tolist()
    assert disk()[*found.places[0, ::-1]]
    assert f"clutter {found.clutter:.2f}" in capsys.readouterr().out
    assert io.imread("s9_distinctness_map.png").std() > 0


def test_a_cutout_gets_its_hiding_places():
    cutout = np.dstack([scene(9), 255 * np.uint8(disk())])[60:100, 90:130]
    Image.fromarray(cutout).save("cutout.png")
    assert run("empty.png --cutout cutout.png --places 6 --turns 1 --out hide.png") == 0
    placed = target.placement_map(eight_bit(texture()), cutout, places=6, turns=1)
    assert scores("hide.csv") == pytest.approx(sorted(placed.scores.flat), abs=1e-3)
    assert Path("hide.png").exists()


def test_distances_and_fixations():
    assert run("s9.png mask.png --distances 2 20 --seen-from 2 --fixation 10 20") == 0
    series = target.distance_series(scene(9), disk(), [1, 10], fixation=(10, 20))
    assert scores("s9_distinctness_distances.csv") == pytest.approx(series.scores, abs=1e-4)
    Path("two.csv").write_text('scene,mask,fixation\ns9.png,mask.png,"10, 20"\ns9.png,mask.png,\n')
    assert run("two.csv --no-vp --fixation centre") == 0
    centred = target.distinctness(scene(9), disk(), fixation="centre").score
    assert scores("two_distinctness.csv") == pytest.approx([series.scores[0], centred], abs=1e-4)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("s9.png --distances", "needs the target's mask"),
        ("s9.png mask.png --size 9", "--size does not go with one target"),
        ("s9.png mask.png --cutout s1.png", "a mask does not go with --cutout"),
        ("s9.png --fixation centre", "--fixation does not go with a scene with no mask"),
        ("s9.png mask.png --fixation left", "'centre' or a point"),
    ],
)
def test_options_of_another_form_are_refused(line, message, capsys):
    assert run(line) == 2
    assert message in capsys.readouterr().err
