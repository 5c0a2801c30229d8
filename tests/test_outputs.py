"""The rule for outputs: without `overwrite`, a job replaces only what it wrote itself."""

import os
import shutil
from pathlib import Path

import pytest

import striate
from striate.features import Extractor, write_features
from striate.io import Outputs, write_png

QUICK = Extractor(["bif"], sigmas=[1])


@pytest.fixture(autouse=True)
def _work_in(tmp_path, monkeypatch, rng):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    for name in ("a.png", "b.png"):
        write_png(name, rng.random((20, 20)))


def write(*names, inputs=("a.png",), job="sums", text="result", **options):
    with Outputs(names, inputs, job=job, **options):
        for name in names:
            Path(name).write_text(text)


def test_a_job_replaces_its_own_files_even_after_a_move(monkeypatch):
    write("t.csv", "t.png", job=[Path("a.png")])
    monkeypatch.chdir(shutil.copytree(".", "../copy", copy_function=shutil.copy))
    write(Path("t.csv").absolute(), "t.png", job=[Path("a.png").absolute()], text="again")
    assert Path("t.png").read_text() == "again"


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda: Path("t.png").write_text("edited"), {}, "t.png has changed"),
        (lambda: Path("t.png").write_text("edited"), {"restart": True}, "t.png has changed"),
        (lambda: Path(".t.csv.striate").write_text("[]"), {}, "t.csv exists"),
        (lambda: None, {"job": "products"}, "another job"),
        (lambda: None, {"inputs": ["b.png"]}, "another job"),
    ],
)
def test_other_files_need_overwrite(change, options, cause):
    write("t.csv", "t.png")
    change()
    with pytest.raises(ValueError, match=f"{cause}.*--overwrite"):
        write("t.csv", "t.png", text="again", **options)
    assert Path("t.csv").read_text() == "result"
    write("t.csv", "t.png", overwrite=True, **options)
    write("t.csv", "t.png", **options)


def test_an_input_is_neither_replaced_nor_deleted():
    with pytest.raises(ValueError, match="is an input"):
        write("a.png", overwrite=True)
    write("t.csv", "t.png")
    write("t.csv", inputs=["a.png", "t.png"], stale=["t.png"], overwrite=True)
    assert Path("t.png").exists()


def test_only_the_jobs_own_stale_files_are_deleted():
    sides = ["own.png", "edited.png", "rewritten.png", "b.png"]
    write("t.csv", *sides[:3])
    Path("edited.png").write_text("mine now")
    write("t.csv", "rewritten.png", stale=sides, text="another result")
    assert [Path(name).exists() for name in sides] == [False, True, True, True]


def test_files_named_late_are_checked_and_recorded():
    with Outputs(["t.csv"], job="sums") as outputs:
        with pytest.raises(ValueError, match=r"b\.png exists"):
            outputs.add(["b.png"])
        outputs.add(["late.png"])
        Path("late.png").write_text("result")
    write("t.csv", "late.png")


def test_a_failed_or_killed_job_can_run_again():
    def fail():
        with Outputs(["t.csv", "t.png"], job="sums"):
            Path("t.png").write_text("result")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail()
    write("t.csv", "t.png")

    Outputs(["1.png", "2.png"], job="sums", gradual=True).__enter__()  # and never leaves
    Path("1.png").write_text("result")
    write("1.png", "2.png", gradual=True)


def test_an_unwritable_place_is_found_at_once(monkeypatch):
    with pytest.raises(ValueError, match=r"a\.png is a file"):
        Outputs(["a.png/deep/t.csv"], job="sums")
    if Path("/proc/self").exists():  # where not even an administrator can write
        with pytest.raises(OSError, match="cannot write in this folder"):
            Outputs(["/proc/results/t.csv"], job="sums")
    Outputs(["new/t.csv"], job="sums")
    assert sorted(path.name for path in Path().iterdir()) == ["a.png", "b.png"]
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(PermissionError, match="read-only"):
        Outputs(["b.png"], job="sums", overwrite=True)


@pytest.mark.parametrize("name", ["t.csv", "t.csv.json"])
def test_a_table_leaves_the_users_files_alone(name):
    Path(name).write_text("notes")
    with pytest.raises(ValueError, match="--overwrite"):
        write_features("a.png", "t.csv", QUICK, restart=True)
    assert Path(name).read_text() == "notes"
    assert not Path("t.csv.journal").exists()
    write_features("a.png", "t.csv", QUICK, overwrite=True)


def test_a_table_may_grow_but_not_become_another():
    write_features("a.png", "t.csv", QUICK)
    with pytest.raises(ValueError, match="another job"):
        write_features("b.png", "t.csv", QUICK)
    assert write_features(["a.png", "b.png"], "t.csv", QUICK).resumed == 1
    Path("t.csv.journal").unlink()
    with pytest.raises(ValueError, match="sigmas was"):
        write_features("a.png", "t.csv", Extractor(["bif"], sigmas=[2]))


def test_a_file_saved_during_the_work_is_kept():
    def work(threads):
        Path("t.csv").write_text("notes")

    with pytest.raises(ValueError, match="exists"), striate.batch.run(work, [{}], out="t.csv"):
        Path("t.csv").write_text("table")
    assert Path("t.csv").read_text() == "notes"


@pytest.mark.parametrize("edited", [False, True])
def test_a_table_of_an_earlier_version_has_no_record_and_is_made_anew(monkeypatch, edited):
    with monkeypatch.context() as earlier:
        earlier.setattr(striate, "__version__", "0.0.9")
        write_features("a.png", "t.csv", QUICK)
    Path(".t.csv.striate").unlink()
    if edited:
        os.utime("t.csv", (0, Path("t.csv.json").stat().st_mtime + 5))
        with pytest.raises(ValueError, match="--overwrite"):
            write_features("a.png", "t.csv", QUICK)
    else:
        assert [write_features("a.png", "t.csv", QUICK).resumed for _ in range(2)] == [0, 1]
