"""Check a built C++ example against Python: python tools/check_example.py PROGRAM."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import striate


def printed(program: Path, argument: Path) -> np.ndarray:
    return np.loadtxt(subprocess.check_output([program, argument], text=True).splitlines())


def decompose(program: Path, folder: Path) -> None:
    labels = printed(program, folder / "planes")
    image, *patterns = np.fromfile(folder / "planes", np.float32).reshape(-1, 192, 256)
    expected = striate.rgff.decompose(image)
    assert len(patterns) == 2, "the picture has two textures"
    assert_array_equal(labels, expected.labels)
    assert_allclose(patterns, expected.patterns, rtol=0, atol=1e-6)


def filter_frames(program: Path, folder: Path) -> None:
    frames = np.random.default_rng(0).integers(0, 256, (3, 120, 164, 3), np.uint8)
    for index, frame in enumerate(frames):
        Image.fromarray(frame).save(folder / f"frame{index}.png")
    bank = striate.LogGaborBank(wavelengths=(4, 8, 16), orientations=4)
    expected = bank.energy(frames[:, 30:90, 41:123]).mean(axis=(-2, -1), dtype=np.float64)
    assert_allclose(printed(program, folder / "frame%d.png"), expected.reshape(3, -1), rtol=1e-5)


if __name__ == "__main__":
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        {"decompose": decompose, "filter_frames": filter_frames}[program.stem](
            program, Path(folder)
        )
    print(f"{program.stem}: the same numbers as Python")
