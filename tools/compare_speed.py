"""Fail if a wheel is 10% slower than a local build: compare_speed.py WHEEL_PYTHON LOCAL_PYTHON."""

import json
import subprocess
import sys

TIMINGS = """
import json, timeit
import numpy as np
import striate

noise = np.random.default_rng(0).random((1031, 1031), np.float32)
bank = striate.LogGaborBank()
single = striate.LogGaborBank(wavelengths=(8,), orientations=1)
jobs = {
    "pooled energy, 512 x 512": lambda: bank.pooled_energy(noise[:512, :512], threads=1),
    "pooled energy, 321 x 481": lambda: bank.pooled_energy(noise[:321, :481], threads=1),
    "one filter, 1031 x 1031 (mostly FFTW)": lambda: single.pooled_energy(noise, threads=1),
    "decompose, 321 x 481": lambda: striate.rgff.decompose(noise[:321, :481], threads=1),
    "jet, 512 x 512": lambda: striate.jet(noise[:512, :512], 3.0, threads=1),
    "mode, 20,000 x 8": lambda: striate.find_mode(noise.ravel()[:160000].reshape(-1, 8), threads=1),
}
print(json.dumps({name: min(timeit.repeat(job, number=1, repeat=8)) for name, job in jobs.items()}))
"""


def main(*pythons: str) -> int:
    rounds = [
        [json.loads(subprocess.check_output([python, "-I", "-c", TIMINGS])) for python in pythons]
        for _ in range(4)
    ]
    worst = 0.0
    for job in rounds[0][0]:
        wheel, local = (min(times[job] for times in side) for side in zip(*rounds, strict=True))
        print(f"{job}: wheel {wheel * 1e3:.2f} ms, local {local * 1e3:.2f} ms, {wheel / local:.2f}")
        worst = max(worst, wheel / local)
    return int(worst > 1.1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
