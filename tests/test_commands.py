"""What every command promises: a message for bad input, and nothing half-written or overwritten."""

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
    assert main(arguments(name, "holed.npy")) in (1, 2)
    assert "row 100, column 101" in capsys.readouterr().err


@every_command
def test_an_input_is_never_overwritten(name):
    """The input takes the name of a result, in the folder that the command writes to."""
    assert main(arguments(name, "gräs 1.png")) == 0
    original = Path("gräs 1.png").read_bytes()
    for index, result in enumerate(sorted(Path("out").iterdir())[:3]):
        Path(f"again{index}").mkdir()
        twin = Path(shutil.copy("gräs 1.png", f"again{index}/{result.name}"))
        main(arguments(name, twin, twin.parent))
        assert twin.read_bytes() == original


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
        if ".journal" not in path.name:  # the journal recovers by itself, and is no result
            assert len(content) == len(whole[path])
