"""`striate features` on a folder of JPEGs against peer scripts, and its memory.

python features_command.py [--files 1000] [--memory-files 10000]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import skimage.data
from PIL import Image

import harness
from striate import _core

PEER = Path(__file__).with_name("features_peer.py")
# Otherwise glibc hands NumPy's temporaries back to the system, and the peer waits for new pages.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**30), "MALLOC_MMAP_THRESHOLD_": str(2**25)}


def make_jpegs(folder, count, shortest, longest):
    """Photographs at random sizes, so that nearly every file has a size of its own."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    names = ("astronaut", "chelsea", "coffee", "rocket")
    photographs = [getattr(skimage.data, name)() for name in names]
    for i in range(count):
        size = rng.integers(shortest, longest + 1, 2).tolist()
        resized = cv2.resize(photographs[i % len(names)], size)
        Image.fromarray(resized).save(folder / f"{i:05}.jpg", quality=90)


def command(folder, *options):
    return ["features", str(folder), "--out", f"{folder}.csv", "--restart", "--quiet", *options]


def seconds(*arguments, **environment):
    start = time.perf_counter()
    program = [sys.executable, *map(str, arguments)]
    subprocess.run(program, env=os.environ | environment, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def throughput(folder, count, choices):
    make_jpegs(folder, count, 200, 640)
    cpus = _core.default_threads()
    harness.table(
        f"{count} JPEGs of 200 to 640 pixels a side, {cpus} CPUs, start-up included",
        *("sets", "program", "seconds", "images/s", "Striate's gain", "values differ by"),
    )
    for sets in choices:
        options = [] if sets == "default" else ["--sets", sets]
        ours = seconds("-m", "striate", *command(folder, *options))
        harness.row(sets, "Striate", ours, count / ours, "", "")
        for library in ("opencv", "ducc"):
            taken = seconds(PEER, folder, f"{folder}-peer.csv", cpus, library, sets, **KEEP_MEMORY)
            harness.row("", library, taken, count / taken, taken / ours, difference(folder))


def difference(folder):
    """The median relative difference in each set."""
    ours = pd.read_csv(f"{folder}.csv").iloc[:, 3:-1]
    peers = pd.read_csv(f"{folder}-peer.csv", names=["path", *ours]).drop(columns="path")
    relative = (peers / ours - 1).abs().median()
    by_set = relative.groupby(lambda name: name.partition("_")[0], sort=False).median()
    return ", ".join(f"{value:.2%}" for value in by_set)


def memory(folder, count):
    make_jpegs(folder, count, 48, 128)
    harness.table("Peak memory, default sets, 48 to 128 pixels a side", "files", "MB")
    for some in (count // 10, count):
        manifest = folder / f"first-{some}.txt"
        manifest.write_text("path\n" + "".join(f"{i:05}.jpg\n" for i in range(some)))
        code = f"from striate.cli import main; assert main({command(manifest)}) == 0"
        harness.row(some, 1000 * harness.peak_gigabytes(code))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=60)
    parser.add_argument("--memory-files", type=int, default=2000)
    parser.add_argument("--sets", nargs="+", default=["default", "log_gabor"])
    args = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        if args.files:
            throughput(Path(scratch, "photographs"), args.files, args.sets)
        if args.memory_files:
            memory(Path(scratch, "thumbnails"), args.memory_files)
