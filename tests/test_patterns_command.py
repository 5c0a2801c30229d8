import numpy as np
import pytest

import superpositions as scenes
from striate import io, rgff
from striate.cli import main


@pytest.fixture
def scene(tmp_path):
    path = tmp_path / "scène [1].png"
    io.write_png(path, scenes.two_shapes(1)[0], bits=16)
    return path


def patterns(image, out, *options):
    return main(["patterns", str(image), "--out", str(out), *options])


def test_it_writes_pictures_arrays_and_a_figure(scene, tmp_path):
    out = tmp_path / "new" / "folder"
    assert patterns(scene, out) == 0
    endings = ["-pattern-0.png", "-pattern-1.png", "-patterns.npz", "-patterns.png"]
    assert sorted(path.name for path in out.glob("[!.]*")) == [scene.stem + e for e in endings]
    saved = np.load(out / f"{scene.stem}-patterns.npz")["patterns"]
    np.testing.assert_allclose(saved, rgff.decompose(io.imread(scene)).patterns, atol=1e-6)
    picture = io.imread(out / f"{scene.stem}-pattern-1.png")
    assert np.corrcoef(picture.ravel(), saved[1].ravel())[0, 1] > 0.99


def test_the_count_and_arrangement_can_be_asked_for(scene, tmp_path):
    assert patterns(scene, tmp_path, "--count", "3", "--arrangement", "regions") == 0
    saved = np.load(tmp_path / f"{scene.stem}-patterns.npz")
    assert saved["arrangement"] == "regions" and np.unique(saved["regions"]).tolist() == [0, 1, 2]


def test_earlier_results_are_replaced_only_when_asked_and_then_wholly(scene, tmp_path, capsys):
    assert patterns(scene, tmp_path) == 0
    io.write_png(scene, np.zeros((9, 9)))
    assert patterns(scene, tmp_path) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert patterns(scene, tmp_path, "--overwrite") == 0
    assert not list(tmp_path.glob("*-pattern-*"))


def test_a_rerun_replaces_its_own_files_but_no_others(scene, tmp_path, capsys):
    out = tmp_path / "out"
    assert patterns(scene, out) == patterns(scene, out) == 0
    (picture := out / f"{scene.stem}-pattern-0.png").write_bytes(b"retouched")
    assert patterns(scene, out) == 2
    assert picture.name in capsys.readouterr().err and picture.read_bytes() == b"retouched"


def test_mistakes_get_a_message(scene, tmp_path, capsys):
    for arguments, message in (
        ((tmp_path / "missing.png", tmp_path), "missing.png"),
        ((scene, scene), "needs a folder"),
        ((scene, tmp_path, "--features", "hue"), "one or more of"),
        ((scene, tmp_path, "--wavelengths", "1"), "wavelength"),
    ):
        assert patterns(*arguments) == 2
        assert message in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [scene]
