"""Pooled energy beside tuned pyFFTW followed by NumPy: images, a stack of patches, video."""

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
        *("size", "pyFFTW + NumPy ms", "periodic ms", "speed-up", "reflect ms"),
    )
    for shape in (128, 128), (256, 256), (368, 496), (512, 512), (720, 1280), (1024, 1024):
        image, fftw = rng.random(shape, np.float32), peers.pyfftw_energy(shape)
        theirs, ours, reflect = race(
            lambda i=image, f=fftw: peers.cell_means(f(i)),
            lambda i=image: PERIODIC.pooled_energy(i, threads=1),
            lambda i=image: REFLECT.pooled_energy(i, threads=1),
        )
        row("x".join(map(str, shape)), 1e3 * theirs, 1e3 * ours, theirs / ours, 1e3 * reflect)


def batched_pyfftw(patches, chunk=10):
    """Chunks that stay in cache, each transformed by one measured plan."""
    import pyfftw

    gains = peers.float_gains(patches.shape[1:]) / np.float32(patches[0].size)
    spectra, work = (pyfftw.empty_aligned((chunk, 64, 64), np.complex64) for _ in range(2))
    forward = pyfftw.FFTW(spectra, spectra, axes=(1, 2))
    backward = pyfftw.FFTW(work, work, axes=(1, 2), direction="FFTW_BACKWARD")
    energy = np.empty(work.shape, np.float32)
    out = np.empty((len(patches), len(gains), 4, 4), np.float32)

    def pooled():
        for first in range(0, len(patches), chunk):
            spectra[:] = patches[first : first + chunk]
            forward.execute()
            for index, gain in enumerate(gains):
                np.multiply(spectra, gain, out=work)
                backward.execute()
                out[first : first + chunk, index] = peers.cell_means(np.abs(work, out=energy))

    return pooled


def stack():
    patches = rng.random((10_000, 64, 64), np.float32)
    theirs, one, two = race(
        batched_pyfftw(patches),
        lambda: PERIODIC.pooled_energy(patches, threads=1),
        lambda: PERIODIC.pooled_energy(patches, threads=2),
        rounds=2,
    )
    table("10,000 patches of 64x64", "batched pyFFTW s", "Striate s", "speed-up", "two threads")
    row(theirs, one, theirs / one, one / two)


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
    for part in images, stack, video, memory:
        part()
