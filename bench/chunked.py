"""`striate.chunked` beside the whole-image call: its time on one thread, and its largest error.

The control is the same call on plain tiles, with no halo and no shared statistics.
"""

from harness import row, table  # isort: skip

import time
from functools import partial

import dask.array as da
import numpy as np
from skimage import data

import striate
from striate import chunked

CHUNK = 1024
BANK = striate.LogGaborBank(orientations=[0, 0.8], bandwidth_degrees=15)  # the default's filters
GABORS = striate.GaborBank([4, 8, 16], 4)
SIGMAS = 1, 3.5, 10
CALLS = {
    "`energy`, log-Gabor": (partial(BANK.energy, threads=1), partial(chunked.energy, BANK)),
    "`energy`, Gabor": (partial(GABORS.energy, threads=1), partial(chunked.energy, GABORS)),
    "`pixel_features`": (
        lambda image: np.moveaxis(striate.pixel_features(image, SIGMAS, threads=1), -1, 0),
        lambda image: da.moveaxis(chunked.pixel_features(image, SIGMAS), -1, 0),
    ),
    "`phase_congruency`": (
        lambda image: striate.phase_congruency(image, threads=1).edges,
        lambda image: chunked.phase_congruency(image).edges,
    ),
}


def images():
    pictures = [getattr(data, name)() for name in ("camera", "moon", "brick", "grass", "gravel")]
    mosaic = np.block([[pictures[(y + 2 * x) % 5] for x in range(4)] for y in range(4)])
    mosaic = np.roll(mosaic, (200, 200), (0, 1))  # so that chunks meet inside the pictures
    return {"photographs": mosaic, "white noise": np.random.default_rng(0).random(mosaic.shape)}


def timed(call, *arguments, **options):
    start = time.perf_counter()
    return call(*arguments, **options), time.perf_counter() - start


if __name__ == "__main__":
    columns = "call", "image", "whole s", "chunked s", "error", "error of a plain tile"
    table(f"2048x2048 in chunks of {CHUNK}", *columns)
    for name, (whole, lazy) in CALLS.items():
        for kind, image in images().items():
            want, alone = timed(whole, image)
            found, in_chunks = timed(lazy(da.from_array(image, CHUNK)).compute, scheduler="sync")
            tile = whole(image[:CHUNK, :CHUNK]) - want[..., :CHUNK, :CHUNK]
            errors = (abs(each).max() / abs(want).max() for each in (found - want, tile))
            row(name, kind, alone, in_chunks, *(f"{error:.0e}" for error in errors))
