"""`striate features`: its inputs, its table, and runs that are stopped or spread over workers."""

import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
import skimage.data
import tifffile
from numpy.testing import assert_allclose

import striate
from dask_cluster import cluster  # noqa: F401
from striate.cli import main
from striate.features import Extractor, write_features
from striate.io import write_png

NAMES = Extractor().names


@pytest.fixture(autouse=True)
def _work_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """A folder of images of mixed sizes, and its table from an undisturbed run."""
    folder, rng = tmp_path_factory.mktemp("many"), np.random.default_rng(0)
    for i in range(120):
        write_png(folder / f"{i:03}.png", rng.random((150 + i % 7, 160 + i % 5)))
    write_features(folder, folder / "expected.csv", threads=1)
    return folder, (folder / "expected.csv").read_text()


def features(*arguments, out="t.csv"):
    return main(["features", *map(str, arguments), "--out", out, "--quiet"])


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def has_saved_rows(tmp_path):
    log = tmp_path / "t.csv.journal-wal"
    return log.exists() and log.stat().st_size > 150_000


@pytest.mark.parametrize(("out", "read"), [("t.csv", pd.read_csv), ("t.parquet", pd.read_parquet)])
def test_a_folder_with_a_bad_file(tmp_path, rng, capsys, out, read):
    write_png("in/b é.PNG", rng.random((30, 41, 3)))
    write_png("in/sub/c.png", rng.random((50, 20)), bits=16)
    (tmp_path / "in" / "a.jpg").touch()
    assert features("in", "in/sub/c.png", "gone.png", out=out) == 1
    table = read(out)
    assert list(table) == ["path", "width", "height", *NAMES, "error"]
    assert list(table["error"].isna()) == [False, True, True, False]
    assert "a.jpg is empty" in table["error"][0]
    assert "gone.png: No such file" in capsys.readouterr().err
    assert list(table["width"][1:3]) == [41, 20]
    assert table.loc[[0, 3], NAMES].isna().all(axis=None)
    for _, row in table[1:3].iterrows():
        assert_allclose(list(row[NAMES]), Extractor()(striate.imread(row["path"])), atol=1e-5)
    settings = json.loads((tmp_path / f"{out}.json").read_text())
    assert (settings["striate_version"], settings["sigmas"]) == (striate.__version__, [1, 2, 4, 8])


def test_a_manifest(tmp_path, rng):
    stack, labels = rng.random((2, 40, 50)), np.repeat(np.uint8([0, 1, 2, 2]), 500).reshape(40, 50)
    write_png("data/labels.png", labels)
    tifffile.imwrite("data/=stack.tif", stack, photometric="minisblack")
    (tmp_path / "data" / "list.csv").write_text(
        "Survey\nFile;Mask;Mask label;Page;Scale;Site no;Width\n"
        "=stack.tif;labels.png;2;1;1,5;007;wide\n"
        "=stack.tif;;;0;;=1+1;\n"
        "=stack.tif;labels.png;;0;;c;\n"
        "=stack.tif;;;;;d;\n"
        "=stack.tif;;;one;;e;\n"
        ";;;;;f;\n"
        "=stack.tif;;;0;NA;g;\n"
    )
    assert features("data/list.csv") == 1
    table = pd.read_csv("t.csv")
    assert list(table["Site no"]) == ["007", "'=1+1", "c", "d", "e", "f", "g"]
    assert [table[name][0] for name in ("path", "manifest_Width")] == ["'=stack.tif", "wide"]
    expected = [Extractor()(stack[1], mask=labels == 2, scale=1.5), Extractor()(stack[0])]
    assert_allclose(table[NAMES][:2], expected, rtol=1e-6)
    causes = (
        "2 labels",
        "2 pages",
        "line 7: page is 'one'",
        "line 8: the path is blank",
        "scale is 'NA'",
    )
    for error, cause in zip(table["error"][2:], causes, strict=True):
        assert cause in error


def test_bands_give_one_row_however_they_are_stored(rng):
    bands = rng.integers(0, 2**16, (30, 41, 4), np.uint16)
    planes = np.moveaxis(bands, -1, 0)
    write_png("in/other.png", rng.random((30, 41, 3)))
    np.save("in/array.npy", bands)
    tifffile.imwrite("in/alpha.tif", bands, photometric="rgb")
    tifffile.imwrite("in/hyperstack.tif", planes, imagej=True, metadata={"axes": "CYX"})
    tifffile.imwrite("in/planar.tif", planes, photometric="minisblack", planarconfig="separate")
    tifffile.imwrite("in/slices.tif", planes, photometric="minisblack")
    assert features("in", "--channels", "r", "g", "b", "nir", "--grid", "1x2") == 1
    table = pd.read_csv("t.csv", index_col="path")
    extractor = Extractor(grid=(1, 2))
    assert "has 3 channel(s), and 4" in table["error"][str(Path("in/other.png"))]
    found = table[table["error"].isna()][extractor.channel_names(["r", "g", "b", "nir"])]
    assert_allclose(found, [np.ravel([extractor(plane) for plane in planes])] * 5, rtol=1e-6)


def test_a_grey_file_among_colour_ones_and_a_band_with_gaps(rng):
    grey = rng.integers(1, 256, (30, 41), np.uint8)
    write_png("in/grey.png", grey)
    write_png("in/rgb.png", np.dstack([grey] * 3))
    bands = np.float32(np.dstack([grey] * 3))
    bands[:, :20, 1] = -9999
    no_data = [(42113, "s", 0, "-9999")]
    tifffile.imwrite(
        "in/z.tif", bands, photometric="minisblack", planarconfig="contig", extratags=no_data
    )
    assert features("in", "--channels", "3", "--sets", "congruency", "--grid", "1x2") == 0
    table = pd.read_csv("t.csv").filter(like="congruency")
    assert_allclose(table.loc[0], table.loc[1])
    assert list(table.loc[2].isna()) == list(table.columns.str.endswith("_x0_ch1"))
    assert_allclose(*table.filter(like="_ch2")[1:].to_numpy(), rtol=1e-3)


def test_a_journal_tells_kernels_apart(rng, capsys):
    write_png("a.png", rng.random((20, 20)))
    kernels = rng.normal(size=(2, 3, 4))
    np.save("first.npy", kernels)
    np.savez("same.npz", *kernels)
    np.save("reshaped.npy", kernels.reshape(2, 4, 3))
    np.save("changed.npy", np.where(kernels == kernels.max(), 0, kernels))
    assert features("a.png", "--sets", "kernels", "--kernels", "first.npy") == 0
    extractor = Extractor([striate.KernelBank(kernels)])
    assert list(pd.read_csv("t.csv"))[3:-1] == extractor.names
    assert write_features("a.png", "t.csv", extractor).resumed == 1
    assert features("a.png", "--sets", "kernels", "--kernels", "same.npz") == 0
    for other in ("reshaped.npy", "changed.npy"):
        assert features("a.png", "--sets", "kernels", "--kernels", other) == 2
        assert "other settings" in capsys.readouterr().err
    mirrored = Extractor([striate.KernelBank(kernels, "mirror")])
    with pytest.raises(ValueError, match="other settings"):
        write_features("a.png", "t.csv", mirrored)


@pytest.mark.parametrize("flatness", [0, Extractor.flatness])
def test_a_table_and_journal_of_release_0_1_are_brought_up_to_date(flatness):
    """That release wrote them for this picture, with the default settings."""
    write_png("brick.png", skimage.data.brick()[:96, :96])
    for suffix in ("", ".json", ".journal"):
        shutil.copy(Path(__file__).parent / "data" / f"features-v1.csv{suffix}", f"t.csv{suffix}")
    old = pd.read_csv("t.csv")
    assert features("brick.png", "--flatness", flatness) == 0
    new = pd.read_csv("t.csv")
    assert list(new) == list(old)
    assert (new["bif_s1_flat"][0] > 0) == (flatness > 0)
    kept = [name for name in NAMES if flatness == 0 or not name.startswith(("bif", "gtt"))]
    assert_allclose(new[kept], old[kept], rtol=0.01, atol=3e-4)


def test_changed_files_and_settings(rng, capsys):
    for name in ("a.png", "b.png", "mask.png"):
        write_png(name, rng.random((20, 20)) > 0.5)
    striate.io.write_table(
        "list.csv", ["path", "mask"], [{"path": "a.png", "mask": "mask.png"}, {"path": "b.png"}]
    )
    assert features("list.csv") == 0
    before = pd.read_csv("t.csv")[NAMES]
    write_png("mask.png", rng.random((20, 20)) > 0.5)
    assert write_features("list.csv", "t.csv").resumed == 1
    assert list((pd.read_csv("t.csv")[NAMES] == before).all(axis=1)) == [False, True]
    assert features("list.csv", "--sets", "bif") == 2
    assert "other settings" in capsys.readouterr().err
    assert features("list.csv", "--sets", "bif", "--restart") == 0


@pytest.mark.parametrize(
    ("arguments", "out", "cause"),
    [
        ([], "list.csv", "would be overwritten"),
        ([], "t.xlsx", "must end in"),
        (["--wavelengths", "1"], "t.csv", "wavelength"),
        (["--sigmas", "0.05"], "t.csv", "sigma"),
        (["--channels", "3", "--channel", "1"], "t.csv", "give only one"),
        (["--channels", "a", "a"], "t.csv", "given twice"),
        (["--channels", "0"], "t.csv", "channels is 0"),
        (["--sets", "kernels"], "t.csv", "give --kernels"),
        (["--kernels", "list.csv"], "t.csv", "not a .npy or .npz"),
        (["--threads", "0"], "t.csv", "threads"),
    ],
)
def test_refusals_come_before_any_work(tmp_path, capsys, arguments, out, cause):
    (tmp_path / "list.csv").write_text("path\na.png\n")
    assert features("list.csv", *arguments, out=out) == 2
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["list.csv"]


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_run_continues(tmp_path, many, stop, status):
    folder, expected = many
    # A shell starts its background jobs with SIGINT ignored, and children inherit that.
    code = "import signal, sys, striate.cli; signal.signal(2, signal.default_int_handler); "
    command = [sys.executable, "-c", code + "sys.exit(striate.cli.main())", "features", folder]
    with subprocess.Popen(
        [*command, "--out", "t.csv", "--threads", "2"], stderr=subprocess.PIPE, text=True
    ) as process:
        wait_until(lambda: has_saved_rows(tmp_path))
        process.send_signal(getattr(signal, stop))
        printed = process.communicate()[1]
    assert process.returncode == status
    assert "image/s" in printed
    assert "Traceback" not in printed
    assert not (tmp_path / "t.csv").exists()
    assert 0 < write_features(folder, "t.csv").resumed < 120
    assert (tmp_path / "t.csv").read_text() == expected


def test_leaving_a_batch_stops_the_calls_on_its_threads():
    image, started, ends = np.random.default_rng(0).random((1500, 1500)), threading.Event(), []

    def work(slow):
        if not slow:
            return started.wait()
        started.set()
        try:
            striate.LogGaborBank([3] * 300).pooled_energy(image, cell=None, threads=1)
        except KeyboardInterrupt:
            ends.append("stopped")

    results = striate.batch.imap(work, [False, True], threads=2)
    next(results)
    results.close()
    assert ends == ["stopped"]


def test_a_process_pool_gives_the_same_table(tmp_path, many):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        write_features(many[0], "t.csv", executor=executor)
    assert (tmp_path / "t.csv").read_text() == many[1]


def test_dask_gives_the_same_table_though_a_worker_is_killed(tmp_path, many, cluster):  # noqa: F811
    victim, unfinished = psutil.Process(cluster.workers[0].pid), []

    def kill():
        wait_until(lambda: has_saved_rows(tmp_path))
        victim.kill()
        unfinished.append(not (tmp_path / "t.csv").exists())

    (killer := threading.Thread(target=kill)).start()
    assert features(many[0], "--scheduler", cluster.scheduler_address) == 0
    killer.join()
    assert unfinished == [True]
    assert (tmp_path / "t.csv").read_text() == many[1]


def test_dask_workers_find_relative_paths_and_report_bad_files(rng, cluster):  # noqa: F811
    write_png("a.png", rng.random((20, 20)))
    assert features("a.png", "b.png", out="local.csv") == 1
    assert features("a.png", "b.png", "--scheduler", cluster.scheduler_address) == 1
    pd.testing.assert_frame_equal(pd.read_csv("t.csv"), pd.read_csv("local.csv"))
