"""The whole study of profiles beside NumPy: its time and its memory."""

from harness import peak_gigabytes, race, row, table

# isort: split
import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import paths  # noqa: F401
from oracles.profile_study import numpy_repeat
from striate import gtt, io


def collection(scratch):
    if os.environ.get("STRIATE_DATA"):
        return Path(os.environ["STRIATE_DATA"], "vanhateren")
    print("STRIATE_DATA is not set: timing dead leaves in place of the van Hateren images")
    for seed in range(12):
        leaves = np.rint(gtt.dead_leaves((768, 1024), seed=seed) * 255).astype(np.uint16) * 16
        np.save(Path(scratch, f"{seed}.npy"), leaves)
    return Path(scratch)


def main(folder):
    files = io.list_images(folder)
    # Repeats are alike, so the peer runs one. It gets its images already read.
    images = [np.ascontiguousarray(io.read_pixels(path)) for path in files]
    peer = 3 * race(partial(numpy_repeat, images, 3_300_000, 0), seconds=0, rounds=1)[0]

    table(f"3 x 3.3 million profiles from {len(files)} images", "run", "seconds", "times NumPy")
    row("NumPy, no intervals (3 x one repeat)", peer, "")
    runs = {
        "Striate, published, no intervals": partial(
            gtt.ml_profiles, folder, encoding="linear", method="published", resamples=0, threads=1
        ),
        "Striate, default": partial(gtt.ml_profiles, folder, encoding="linear", threads=1),
        "Striate, default, two threads": partial(
            gtt.ml_profiles, folder, encoding="linear", threads=2
        ),
    }
    for name, seconds in zip(runs, race(*runs.values(), seconds=0), strict=True):
        row(name, seconds, peer / seconds)
    code = (
        f"from striate import gtt; gtt.ml_profiles({str(folder)!r}, encoding='linear', threads=2)"
    )
    print(f"\nPeak memory on two threads: {peak_gigabytes(code):.2f} GB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(collection(scratch))
