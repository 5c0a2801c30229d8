"""How time and memory grow at ten times the usual size, each in a fresh process on one thread."""

import os
import tempfile
from pathlib import Path

from harness import peak_gigabytes, row, table

SETUP = """
import time, numpy as np, striate
from skimage import data
from striate import gtt, rgff, target
side = {side}
image = np.pad(data.astronaut(), ((0, side - 512), (0, side - 512), (0, 0)), "symmetric")
mask = np.zeros((side, side), bool)
mask[side // 2 : side * 9 // 16, side // 2 : side * 9 // 16] = True
best = float("inf")
for _ in range(2):
    start = time.perf_counter()
    {call}
    best = min(best, time.perf_counter() - start)
open({record!r}, "w").write(str(best))
"""
CALLS = {
    "pooled_energy": "striate.LogGaborBank().pooled_energy(image)",
    "phase_congruency": "striate.phase_congruency(image)",
    "jet": "striate.jet(image, 4)",
    "basic_image_features": "striate.basic_image_features(image, 4)",
    "decompose": "rgff.decompose(image)",
    "iconize": "gtt.iconize(image, 3, norm='variance')",
    "distinctness": "target.distinctness(image, mask)",
    "find_mode": "striate.find_mode(np.random.default_rng(0).gamma(3, size=(side**2 // 20, 20)))",
}


def measure(call, side):
    """(seconds, gigabytes)."""
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder, "seconds")
        peak = peak_gigabytes(SETUP.format(side=side, call=call, record=str(record)))
        return float(record.read_text()), peak


if __name__ == "__main__":
    os.environ["STRIATE_THREADS"] = "1"
    table(
        "From 1024 to 3240 pixels a side (`find_mode`: 52,000 to 525,000 samples)",
        *("function", "seconds", "at 10x", "growth", "process GB", "at 10x"),
    )
    for name, call in CALLS.items():
        (usual, memory), (large, more) = measure(call, 1024), measure(call, 3240)
        row(f"`{name}`", usual, large, large / usual, memory, more)
