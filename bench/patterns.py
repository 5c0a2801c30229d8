"""RGFF and VP_T beside a filter bank alone, on one thread unless stated."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import peak_gigabytes, race, row, table

# isort: split
import numpy as np
import skimage.data

import striate
from peers import pyfftw_energy, scipy_energy

decompose = partial(striate.rgff.decompose, threads=1)


def milliseconds(*calls):
    return [1e3 * seconds for seconds in race(*calls, seconds=0.3)]


def pipelines():
    columns = ("peer's bank", "decompose", "÷ peer", "2 threads", "published", "vp", "÷ decompose")
    table("RGFF and VP_T, ms", "image", *columns)
    for name, image in (
        ("camera", np.float32(skimage.data.camera()[::4, ::4] / 255)),
        ("camera", np.float32(skimage.data.camera()[::2, ::2] / 255)),
        ("grass", skimage.data.grass()[:256, :256] / 255),
        ("astronaut", skimage.data.astronaut()),
        ("rocket", skimage.data.rocket()),
        ("retina", skimage.data.retina()[:1024, :1024]),
    ):
        shape = image.shape[:2]
        grey = np.float32(image if image.ndim == 2 else image.mean(axis=2))
        empty = image.copy()
        empty[40:60, 40:70] = image[70:90, 40:70]
        fftw, scipy, ours, two, published, vp = milliseconds(
            partial(pyfftw_energy(shape), grey),
            partial(scipy_energy(shape), grey),
            partial(decompose, image),
            partial(decompose, image, threads=2),
            partial(decompose, image, method="published"),
            partial(striate.target.vp, image, empty, threads=1),
        )
        peer, kind = min(fftw, scipy), f"{image.dtype}{' RGB' * (image.ndim == 3)}"
        label = f"{name}, {shape[0]}×{shape[1]} {kind}"
        row(label, peer, ours, ours / peer, two, published, vp, vp / ours)


def large():
    table("A 12-megapixel photograph", "call", "peak memory, GB")
    start = (
        "import numpy as np, skimage.data, striate\n"
        "image = np.tile(skimage.data.astronaut(), (6, 8, 1))[:3000, :4000]\n"
    )
    for call in ("rgff.decompose(image)", "target.vp(image, image[::-1])"):
        row(f"`{call}`", peak_gigabytes(f"{start}striate.{call}"))


def command():
    table("The command, with its figure", "image", "seconds")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rocket.png")
        striate.io.write_png(path, skimage.data.rocket() / 255)
        line = [sys.executable, "-m", "striate", "patterns", path, "--out", folder, "--overwrite"]
        row("rocket", *race(partial(subprocess.check_output, line), rounds=2))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("pipelines", "large", "command"):
        globals()[part]()
