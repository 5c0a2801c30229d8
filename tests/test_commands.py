"""What every command promises: a message for bad input, and nothing half-written or overwritten."""

import io
import shutil
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

from striate.cli import main

COMMANDS = {
    "patterns": "patterns {image} --out {out}",
    "icons": "icons {image} --out {out} --norm variance",
    "distinctness": "distinctness {image} --box 90 90 24 24 --out {out}",
    "features": "features {image} --out {out}/table.csv",
    "textons": "textons {image} --out {out} --count 20000 --repeats 1 --resamples 0 --no-controls",
}
every_command = pytest.mark.parametrize("name", COMMANDS)


def arguments(name, image, out="out"):
    return [word.format(image=image, out=out) for word in COMMANDS[name].split()]


def written(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*.*")}


@pytest.fixture(autouse=True)
def _photograph(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(data.grass()[:256, :300]).save("gräs 1.png")


def png_declaring(width, height):
    content = bytearray(Path("gräs 1.png").read_bytes())
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return content


@every_command
def test_bad_files_are_named_with_their_fault(name, capsys):
    Path("empty.png").touch()
    Path("cut.png").write_bytes(Path("gräs 1.png").read_bytes()[:5000])
    Path("huge.png").write_bytes(png_declaring(100_000, 100_000))
    Path("notes.png").write_text("not a picture")
    faults = {
        "empty.png": "empty",
        "cut.png": "truncated",
        "huge.png": "too large",
        "notes.png": "not an image",
        "absent.png": "",
    }
    for file, fault in faults.items():
        assert main(arguments(name, file, file[:-4])) in (1, 2)
        message = capsys.readouterr().err
        assert file in message and fault in message


@every_command
def test_non_finite_pixel_is_located(name, capsys):
    image = data.grass()[:256, :300] / 255
    image[100, 101] = np.nan
    np.save("holed.npy", image)
    light = ["--encoding", "linear"] if name in ("distinctness", "textons") else []
    assert main([*arguments(name, "holed.npy"), *light]) in (1, 2)
    assert "row 100, column 101" in capsys.readouterr().err


@every_command
def test_only_the_jobs_own_files_are_replaced(name, monkeypatch, capsys):
    command = arguments(name, "gräs 1.png", "ćmy")
    with monkeypatch.context() as patch:  # a console that can spell neither name
        patch.setattr(sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), "ascii"))
        assert (main(command), main(command)) == (0, 0)
        console.seek(0)
        assert "\\u0107my" in console.read()

    original = Path("gräs 1.png").read_bytes()
    for index, result in enumerate(Path("ćmy").glob("[!.]*")):
        # The user's own file has the result's name: in another folder, or by editing the result.
        Path(f"other{index}").mkdir()
        twin = Path(shutil.copy("gräs 1.png", f"other{index}/{result.name}"))
        content = result.read_bytes()
        result.write_bytes(original)
        for folder in (twin.parent, result.parent):
            before = written(folder)
            assert main(arguments(name, "gräs 1.png", folder)) == 2
            assert result.name in capsys.readouterr().err
            assert written(folder) == before
        result.write_bytes(content)

    result.write_bytes(original)
    assert main([*command, "--overwrite"]) == 0
    assert result.read_bytes() != original


@every_command
def test_an_input_is_never_overwritten(name):
    """The input takes the name of a result, in the folder that the command writes to."""
    results = {"icons": "icons.png", "features": "table.csv.json", "textons": "figure-03.png"}
    Path("out").mkdir()
    twin = Path(shutil.copy("gräs 1.png", f"out/{results.get(name, 'a.png')}"))
    if name not in results:  # their results are named after the input, so a link must stand in
        ending = "-patterns.png" if name == "patterns" else "_distinctness.png"
        Path(f"out/a{ending}").hardlink_to(twin)
    assert main([*arguments(name, twin), "--overwrite"]) == 2
    assert twin.read_bytes() == Path("gräs 1.png").read_bytes()


@every_command
@pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs a folder that none can write to")
def test_an_unwritable_folder_is_found_before_the_input_is_read(name, capsys):
    Path("empty.png").touch()
    assert main(arguments(name, "empty.png", "/proc/results")) == 2
    assert "cannot write in this folder" in capsys.readouterr().err


@every_command
@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
def test_full_disk_leaves_only_whole_files(name):
    assert main(arguments(name, "gräs 1.png", "whole")) == 0
    whole = written("whole")
    code = f"""
import resource, sys, matplotlib.pyplot
from striate.cli import main
resource.setrlimit(resource.RLIMIT_FSIZE, ({max(map(len, whole.values())) // 2},) * 2)
sys.exit(main(sys.argv[1:]))"""
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments(name, "gräs 1.png")], capture_output=True, text=True
    )
    assert done.returncode in (1, 2) and "Traceback" not in done.stderr
    for path, content in written("out").items():
        if not path.suffix.startswith((".journal", ".striate")):  # these are no results
            assert len(content) == len(whole[path])
