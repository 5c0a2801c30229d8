import shutil

import numpy as np
import pytest
import tifffile

from dask_cluster import cluster  # noqa: F401
from striate import gtt, io
from striate.cli import main
from striate.gtt._report.markdown import literal

FILES = gtt.report_files()
QUICK = ("--count", "8000", "--repeats", "1", "--order", "1")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photographs")
    for seed in range(4):
        image = gtt.dead_leaves((160, 200), radii=(6, 60), seed=seed)
        io.write_png(folder / f"=$x^{seed}^$ `é`.png", image, bits=16)
    return folder


def textons(*arguments):
    return main(["textons", *map(str, arguments), "--encoding", "linear"])


def written(folder):
    return {path.name for path in folder.glob("[!.]*")}


def test_the_whole_job(folder, tmp_path, capsys):
    assert (
        textons(folder, "--out", tmp_path, "--count", 20_000, "--repeats", 2, "--resamples", 4) == 0
    )
    assert written(tmp_path) == set(FILES)
    assert "rest on few images" in capsys.readouterr().out
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    model = gtt.TemplateModel.load(tmp_path / "model.npz")
    assert f"| edge blur | {model.edge_blur:.2f} |" in report
    assert "rest on few images" in report and "`é`.png ``" in report and "nan" not in report
    assert all(f"({name})" in report for name in FILES if name.endswith((".png", ".pdf")))
    assert len(io.read_table(tmp_path / "bins.csv", ["phase"]).rows) == 33

    assert textons(folder, "--out", tmp_path, *QUICK) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert textons(folder, "--out", tmp_path, *QUICK, "--overwrite") == 0
    assert not (tmp_path / "model.npz").exists() and not (tmp_path / "figure-09.png").exists()


def test_results_among_the_images_are_not_studied(folder, tmp_path, capsys):
    images = shutil.copytree(folder, tmp_path / "images")
    io.write_png(images / "thumbnail.png", np.eye(20))
    assert textons(images, "--out", images / "patches", *QUICK, "--patches") == 0
    for out in (images / "results", images / "results", images / "other"):
        assert textons(images, "--out", out, *QUICK, "--overwrite") == 0
        assert len(gtt.ProfileStudy.load(out / "study.npz").images) == 4
    assert "thumbnail.png is too small" in capsys.readouterr().err
    assert textons(images, "--out", images, *QUICK) == 2


def test_a_photograph_with_a_figures_name_is_kept(folder, tmp_path, capsys):
    images = shutil.copytree(folder, tmp_path / "images")
    io.write_png(images / "more" / "figure-03.png", gtt.dead_leaves((80, 80)))
    assert textons(images, "--out", images / "more", *QUICK, "--overwrite") == 2
    assert "is an input" in capsys.readouterr().err


def test_outputs_are_checked_before_the_work(folder, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(gtt, "ml_profiles", None)
    (tmp_path / "report.md").write_text("my notes")
    assert textons(folder, "--out", tmp_path) == 2
    assert "report.md exists" in capsys.readouterr().err
    assert textons(folder, "--out", tmp_path / "report.md" / "inside") == 2
    assert (tmp_path / "report.md").read_text() == "my notes"


def test_write_report_replaces_only_its_own_files(tmp_path):
    study = gtt.ml_profiles("brownian", 1000, 1, order=1)
    for _ in range(2):
        gtt.write_report(study, tmp_path, figures=False)
    (tmp_path / "report.md").write_text("my notes")
    with pytest.raises(ValueError, match="overwrite"):
        gtt.write_report(study, tmp_path, figures=False)


def test_a_file_that_cannot_be_used_has_a_reason(folder, tmp_path, capsys):
    assert main(["textons", str(folder), "--out", str(tmp_path), *QUICK]) == 2
    assert "--encoding" in capsys.readouterr().err
    images = shutil.copytree(folder, tmp_path / "images")
    (images / "moth.nef").write_bytes(b"raw")
    assert textons(images, "--out", tmp_path / "out", *QUICK) == 2
    assert "moth.nef" in capsys.readouterr().err


def test_one_band_of_many_can_be_chosen(tmp_path):
    bands = np.stack([gtt.dead_leaves((80, 80), seed=seed) for seed in range(5)], axis=-1)
    tifffile.imwrite(tmp_path / "bands.tif", bands, photometric="minisblack", planarconfig="contig")
    options = {"count": 500, "encoding": "linear"}
    found = gtt.sample_profiles(tmp_path, channel=3, **options).profiles
    np.testing.assert_array_equal(found, gtt.sample_profiles(bands[..., 3], **options).profiles)


def test_declared_no_data_makes_no_edges(tmp_path):
    ramp = np.linspace(100, 200, 200, dtype=np.float32) + np.zeros((200, 1), np.float32)
    ramp[:, 90:110] = 0
    tifffile.imwrite(tmp_path / "map.tif", ramp, extratags=[(42113, "s", 0, "0")])
    study = gtt.ml_profiles(tmp_path, 8000, 1, order=1, encoding="linear", keep_clipped=True)
    assert study.clipped > 1000 and study.jets.max() < 0.01


def test_a_poor_fit_is_a_caution():
    study = gtt.ml_profiles("gaussian", 10_000, 1)
    assert any("poorly" in note for note in gtt.findings(study, gtt.fit_templates(study)))


def test_a_scheduler_gives_the_same_study(folder, tmp_path, cluster):  # noqa: F811
    assert textons(folder, "--out", tmp_path, *QUICK, "--scheduler", cluster.scheduler_address) == 0
    expected = gtt.ml_profiles(folder, 8000, 1, order=1, encoding="linear").profiles
    np.testing.assert_array_equal(gtt.ProfileStudy.load(tmp_path / "study.npz").profiles, expected)


def test_patches(folder, tmp_path, capsys):
    assert textons(folder, "--out", tmp_path, "--patches", *QUICK) == 0
    assert written(tmp_path) == {"patches.md", "patches.npz", "atlas.png", "atlas.pdf"}
    assert textons(folder, "--out", tmp_path, "--patches", "--negate") == 2
    assert "--negate" in capsys.readouterr().err


@pytest.mark.parametrize(("content", "message"), [(None, "no images"), (b"text", "bad.png")])
def test_bad_folders_get_a_message(tmp_path, capsys, content, message):
    if content:
        (tmp_path / "bad.png").write_bytes(content)
    assert textons(tmp_path, "--out", tmp_path / "out", *QUICK) == 2
    assert message in capsys.readouterr().err


def test_a_control_that_cannot_run_is_reported(tmp_path):
    images = [gtt.dead_leaves((100, 100), radii=(4, 30))]
    study = gtt.ml_profiles(images, 12_000, 1)
    controls = gtt.run_controls(images, study)
    assert controls.studies["blur 2.0"].settings.imaging.blur == 2
    gtt.write_report(study, tmp_path, controls, figures=False)
    report = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert "coarser control could not be run" in report and "no intervals" in report


def test_names_stay_text():
    assert literal("<b>a\n# b</b>") == "`<b>a # b</b>`"
    assert literal("a``b") == "``` a``b ```"
