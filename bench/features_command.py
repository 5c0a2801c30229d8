"""`striate features` on a folder of JPEGs against peer scripts, and its memory.

python features_command.py [--files 1000] [--memory-files 10000]
"""

import argparse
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
PEERS = (("scipy", "full"), ("scipy", "cropped"), ("pyfftw", "cropped"))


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


def seconds(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def throughput(folder, count, default_sets):
    make_jpegs(folder, count, 200, 640)
    cpus = _core.default_threads()
    harness.table(
        f"{count} JPEGs of 200 to 640 pixels a side, {cpus} CPUs, start-up included",
        *("sets", "program", "seconds", "images/s", "Striate's gain", "values differ by"),
    )
    runs = [("log_gabor", ["--sets", "log_gabor"]), ("more", [])]
    for sets, options in runs[: 1 + default_sets]:
        ours = seconds("-m", "striate", *command(folder, *options))
        title = "`log_gabor`" if options else "default; the peer omits `gtt`"
        harness.row(title, "Striate", ours, count / ours, "", "")
        for library, kind in PEERS if options else PEERS[1:]:
            taken = seconds(PEER, folder, f"{folder}-peer.csv", cpus, library, kind, sets)
            name = f"{library}, {kind} bands"
            harness.row("", name, taken, count / taken, taken / ours, difference(folder))


def difference(folder):
    """The median relative difference in each set. The peer pads and wraps where Striate mirrors."""
    ours = pd.read_csv(f"{folder}.csv").filter(regex="^(log_gabor|bif|congruency)_")
    peers = pd.read_csv(f"{folder}-peer.csv", names=["path", *ours]).drop(columns="path")
    relative = (peers / ours - 1).abs().median()
    by_set = relative.groupby(lambda name: name.partition("_")[0], sort=False).median()
    return ", ".join(f"{value:.1%}" for value in by_set)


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
    parser.add_argument("--log-gabor-only", action="store_true")
    args = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        if args.files:
            throughput(Path(scratch, "photographs"), args.files, not args.log_gabor_only)
        if args.memory_files:
            memory(Path(scratch, "thumbnails"), args.memory_files)
