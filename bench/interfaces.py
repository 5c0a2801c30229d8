"""The same jobs through C++, Python and the command line, on one thread.

`make bench` builds bench/cpp first; another build of it can be named as the argument.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import race, row, table  # isort: skip

import numpy as np
from PIL import Image
from skimage import color, data, transform

import striate
from striate import rgff, target

SHAPES = (61, 96), (600, 901)
os.environ["STRIATE_THREADS"] = "1"


def box_in(shape):
    mask = np.zeros(shape, bool)
    mask[tuple(slice(side // 2, side // 2 + side // 8) for side in shape)] = True
    return mask


def python_calls(image):
    bank, mask = striate.LogGaborBank(), box_in(image.shape)
    runs = image.ravel()[: image.size // 8 * 8].reshape(-1, 8)
    return {
        "energy": lambda: bank.energy(image),
        "pooled_energy": lambda: bank.pooled_energy(image),
        "phase_congruency": lambda: striate.phase_congruency(image),
        "jet": lambda: striate.jet(image, 2),
        "decompose": lambda: rgff.decompose(image),
        "find_mode": lambda: striate.find_mode(runs),
        "distinctness": lambda: target.distinctness(image, mask),
    }


def functions(program, folder):
    times = {}
    for shape in SHAPES:
        image = transform.resize(color.rgb2gray(data.coffee()), shape).astype(np.float32)
        image.tofile(raw := folder / "image.raw")
        printed = subprocess.check_output([program, raw, *map(str, shape)], text=True)
        native = dict(line.split() for line in printed.splitlines())
        for name, call in python_calls(image).items():
            both = float(native[name]), *race(call, seconds=0.2)
            times.setdefault(name, []).extend(1e3 * each for each in both)
    heads = [f"{rows}x{columns}, {via}" for rows, columns in SHAPES for via in ("C++", "Python")]
    table("Functions, ms. C++ reuses its outputs; Python makes new ones", "function", *heads)
    for name, each in times.items():
        row(f"`{name}`", *each)


def commands(folder):
    def seconds(*arguments):
        command = [sys.executable, *arguments]
        call = partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
        return race(call, seconds=0, rounds=2)[0]

    table("Commands, seconds, with start-up and figures", "command", "200x300", "1200x1800")
    for name, arguments in {
        "`import numpy`": ("-c", "import numpy"),
        "`import numpy, striate`": ("-c", "import numpy, striate"),
        "`striate info`": ("-m", "striate", "info"),
    }.items():
        row(name, seconds(*arguments), "")
    for rows in 200, 1200:
        shape = rows, rows * 3 // 2
        Image.fromarray(data.coffee()).resize(shape[::-1]).save(folder / f"{rows}.jpg")
        Image.fromarray(box_in(shape)).save(folder / f"{rows}.png")
    for line in (
        "patterns {0}.jpg --out patterns{0} --overwrite",
        "distinctness {0}.jpg {0}.png --out distinctness{0}",
        "icons {0}.jpg --out icons{0} --overwrite",
        "features {0}.jpg --out features{0}.csv --restart",
        "textons {0}.jpg --out textons{0} --overwrite --count 100000 --no-controls",
    ):
        each = [seconds("-m", "striate", *line.format(rows).split()) for rows in (200, 1200)]
        row(f"`striate {line.split()[0]}`", *each)


if __name__ == "__main__":
    built = Path(__file__).parents[1] / "build" / "bench" / "timings"
    with tempfile.TemporaryDirectory() as scratch:
        functions(sys.argv[1] if sys.argv[1:] else built, Path(scratch))
        commands(Path(scratch))
