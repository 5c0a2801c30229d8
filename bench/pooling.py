"""Pooled energy beside the best tuned FFT loop followed by NumPy: images, and video."""

import time

from harness import peak_gigabytes, race, row, table  # isort: skip

import numpy as np

import peers
from striate import LogGaborBank

PERIODIC, REFLECT = LogGaborBank(boundary="periodic"), LogGaborBank()
rng = np.random.default_rng(0)


def images():
    table(
        "`bank.pooled_energy`, 16-pixel cells, one thread",
        *("size", "best peer ms", "Striate ms", "speed-up", "periodic"),
    )
    for shape in (128, 128), (368, 496), (512, 512), (720, 1280):
        image = rng.random(shape, np.float32)
        loops = [make(shape) for make in peers.ENERGY_PEERS.values()]
        *theirs, ours, periodic = race(
            *(lambda i=image, f=loop: peers.cell_means(f(i)) for loop in loops),
            lambda i=image: REFLECT.pooled_energy(i, threads=1),
            lambda i=image: PERIODIC.pooled_energy(i, threads=1),
        )
        best = min(theirs)
        row("x".join(map(str, shape)), 1e3 * best, 1e3 * ours, best / ours, best / periodic)


def video():
    bank, frames = LogGaborBank((3, 6, 12, 24), 6), rng.integers(0, 256, (8, 720, 1280), np.uint8)
    times = []
    for index in range(300):
        start = time.perf_counter()
        bank.pooled_energy(frames[index % 8], threads=2)
        times.append(1e3 * (time.perf_counter() - start))
    table("720p uint8 frames, 4 x 6 bank, reflect, two threads", "median ms", "99th percentile ms")
    row(*np.percentile(times, [50, 99]).tolist())


def memory():
    table("Peak memory", "call", "GB")
    image = "np.random.default_rng(0).random((6000, 6000), np.float32)"
    code = f"import numpy as np, striate; striate.LogGaborBank().pooled_energy({image})"
    row("`pooled_energy` of 6000x6000, with the image", peak_gigabytes(code))


if __name__ == "__main__":
    for part in images, video, memory:
        part()
