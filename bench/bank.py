"""The log-Gabor bank beside four tuned peers. Arguments such as 256x256 pick sizes."""

import os
import subprocess
import sys
import time
from functools import partial
from statistics import geometric_mean, median

from harness import race, row, table  # isort: skip

import numpy as np

import peers
from striate import LogGaborBank, _core, _plans, release_workspaces

SIZES = [
    "128x128",
    "256x256",
    "321x481",
    "509x509",
    "512x512",
    "720x1280",
    "1024x1024",
    "1000x1500",
    "2048x2048",
]
PERIODIC, REFLECT = LogGaborBank(boundary="periodic"), LogGaborBank()
ROUGH = LogGaborBank(tolerance=1e-2, stride=4)
rng = np.random.default_rng(0)


def first_call(image, out):
    """Seconds for a call that has to make its plan and its scratch memory."""
    release_workspaces()
    _plans._plans.clear()
    start = time.perf_counter()
    REFLECT.energy(image, out, threads=1)
    return time.perf_counter() - start


def compare(size):
    shape = tuple(map(int, size.split("x")))
    image, out = rng.random(shape, np.float32), np.ones((5, 12, *shape), np.float32)
    first = median(first_call(image, out) for _ in range(3))
    others = [partial(make(shape), image) for make in peers.ENERGY_PEERS.values()]
    *others, ours, default = race(
        *others,
        lambda: PERIODIC.energy(image, out, threads=1),
        lambda: REFLECT.energy(image, threads=1),
    )
    periodic, reflect, rough, two = race(
        lambda: PERIODIC.energy(image, out, threads=1),
        lambda: REFLECT.energy(image, out, threads=1),
        partial(ROUGH.energy, image, ROUGH.energy(image), threads=1),
        lambda: REFLECT.energy(image, out, threads=2),
    )
    best, name = min(zip(others, peers.ENERGY_PEERS, strict=True))
    ratios = best / default, reflect / periodic, reflect / rough, reflect / two, first / reflect
    row(size, name, 1e3 * best, 1e3 * ours, best / ours, *ratios)
    return best / ours, best / default


def sizes(chosen):
    table(
        f"`bank.energy`, 60 filters, SIMD level {_core.build_info()[1]}",
        *("size", "best peer", "its ms", "Striate ms", "speed-up", "at the defaults"),
        *("reflect / periodic", "rough: gain", "two threads: gain", "first call / later"),
    )
    REFLECT.energy(np.eye(17))  # loads the code and starts the threads
    alike, default = map(geometric_mean, zip(*map(compare, chosen), strict=True))
    print(f"\nGeometric mean speed-up: {alike:.1f}x; at the defaults {default:.1f}x", flush=True)


def kinds():
    table("Other inputs and banks, periodic", "case", "best peer ms", "Striate ms", "speed-up")
    grey = rng.random((360, 480), np.float32)
    colour = rng.integers(0, 256, (360, 480, 3), np.uint8)
    luminance = np.float32([0.2126, 0.7152, 0.0722]) / 255
    cases = {
        "32x32": (grey[:32, :32].copy(), {}),
        "64x64": (grey[:64, :64].copy(), {}),
        "64x64, 3 x 4 filters": (
            grey[:64, :64].copy(),
            {"wavelengths": (3, 6, 12), "orientations": 4},
        ),
        "64x64, one filter": (grey[:64, :64].copy(), {"wavelengths": (4,), "orientations": 1}),
        "360x480, one filter": (grey, {"wavelengths": (4,), "orientations": 1}),
        "360x480 float64": (grey.astype(float), {}),
        "360x480 uint8 RGB": (colour, {}),
        "360x480, 4 x 4 broad filters": (grey, {"wavelengths": (3, 6, 12, 24), "orientations": 4}),
        "360x480, 9 x 24 filters": (
            grey,
            {"wavelengths": tuple(3 * 2 ** (np.arange(9) / 2)), "orientations": 24},
        ),
    }
    for name, (image, settings) in cases.items():
        bank = LogGaborBank(**settings, boundary="periodic")
        made = [
            make(image.shape[:2], **settings, degrees=bank.degrees)
            for make in peers.ENERGY_PEERS.values()
        ]
        *theirs, ours = race(
            *(
                lambda f=f, i=image: f(i @ luminance if i.ndim == 3 else np.float32(i))
                for f in made
            ),
            partial(bank.energy, image, bank.energy(image), threads=1),
            seconds=0.3,
        )
        row(name, 1e3 * min(theirs), 1e3 * ours, min(theirs) / ours)


if __name__ == "__main__":
    sizes(sys.argv[1:] or SIZES)
    if not sys.argv[1:]:
        kinds()
    if not sys.argv[1:] and _core.build_info()[1] == "avx512":
        narrower = {**os.environ, "STRIATE_SIMD": "avx2"}
        subprocess.run([sys.executable, __file__, *SIZES], env=narrower, check=True)
