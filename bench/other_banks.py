"""Gabor and kernel banks beside cv2.filter2D and an FFT loop; 1-D signals beside SciPy."""

from functools import partial

from harness import race, row, table  # isort: skip

import cv2
import ducc0.fft
import numpy as np
import scipy.fft
from skimage.filters import gabor_kernel

from striate import GaborBank, KernelBank, LogGaborBank

cv2.setNumThreads(1)
rng = np.random.default_rng(0)


def filter2d_loop(kernels, shape):
    """Real and imaginary parts go in separately, and then give magnitudes."""
    parts = [[np.float32(part(k)[::-1, ::-1]) for part in (np.real, np.imag)] for k in kernels]
    out, odd = np.empty((len(kernels), *shape), np.float32), np.empty(shape, np.float32)

    def run(image):
        for (real, imaginary), plane in zip(parts, out, strict=True):
            cv2.filter2D(image, -1, real, plane, borderType=cv2.BORDER_REFLECT)
            if np.iscomplexobj(kernels[0]):
                cv2.filter2D(image, -1, imaginary, odd, borderType=cv2.BORDER_REFLECT)
                cv2.magnitude(plane, odd, plane)
        return out

    return run


def fft_loop(kernels, shape, library):
    """Pads to a quick size, and multiplies by stored spectra. Real kernels go in two at a time."""
    real, reach = not np.iscomplexobj(kernels[0]), max(max(k.shape) for k in kernels) // 2
    size = [cv2.getOptimalDFTSize(side + 2 * reach) for side in shape]
    gains = KernelBank(kernels).transfer(size) / np.float32(np.prod(size))
    gains = gains[::2] + 1j * gains[1::2] if real else gains
    gains[np.abs(gains) < 1e-20] = 0  # denormals would slow the peer
    work, out = np.empty(size, np.complex64), np.empty((len(kernels), *shape), np.float32)
    pairs = work.view(np.float32).reshape(*size, 2)
    inside = work[reach : reach + shape[0], reach : reach + shape[1]]
    margins = [(reach, full - side - reach) for full, side in zip(size, shape, strict=True)]

    def run(image):
        spectrum = scipy.fft.fft2(np.pad(image, margins, "symmetric"))
        for i, gain in enumerate(gains):
            np.multiply(spectrum, gain, out=work)
            if library == "OpenCV":
                cv2.idft(pairs, pairs)
            else:
                ducc0.fft.c2c(work, forward=False, out=work)
            if real:
                out[2 * i], out[2 * i + 1] = inside.real, inside.imag
            else:
                np.abs(inside, out=out[i])
        return out

    return run


def cases():
    """(name, the bank's method, the kernels that the peers get)."""
    angles = np.arange(8) * np.pi / 8
    for side in 3, 5, 7, 11, 21, 31:
        kernels = [
            cv2.getGaborKernel((side, side), side / 5, angle, side / ratio, 0.5)
            for ratio in (1, 1.5, 2.2)
            for angle in angles
        ]
        yield f"24 real kernels, {side}×{side}", KernelBank(kernels).responses, kernels
    kernels = [gabor_kernel(1 / length, angle) for length in (4, 8, 16) for angle in angles]
    yield "24 complex kernels, energy", KernelBank(kernels).energy, kernels
    yield "`GaborBank`, 3 × 8, energy", GaborBank((4, 8, 16)).energy, kernels


def banks(shape):
    table(f"{shape[0]}×{shape[1]}", "bank", "Striate ms", "over filter2D", "over the FFT loop")
    image = rng.random(shape, np.float32)
    for name, method, kernels in cases():
        others = [filter2d_loop(kernels, shape)]
        others += [fft_loop(kernels, shape, library) for library in ("OpenCV", "ducc0")]
        out = method(image)
        for other in others if "Gabor" not in name else ():  # their Gabor kernels are cut short
            assert np.abs(other(image) - out).max() < 1e-4 * np.abs(out).max()
        calls = [partial(other, image) for other in others]
        ours, direct, *loops = race(partial(method, image, out, threads=1), *calls, seconds=0.1)
        row(name, 1e3 * ours, direct / ours, min(loops) / ours)


def signals():
    table("Signals, 5 scales, energy", "signals", "SciPy ms", "Striate ms", "speed-up")
    bank = LogGaborBank()
    for shape in (1, 1000), (1, 100_000), (1, 500_000), (1000, 1000), (64, 30_011):
        rows, length = rng.random(shape, np.float32), shape[1]
        gains = LogGaborBank(orientations=1, bandwidth_degrees=15).transfer((1, 2 * length))[
            :, 0, 0
        ]

        def peer(rows=rows, gains=gains, length=length):
            spectrum = scipy.fft.fft(np.concatenate([rows, rows[:, ::-1]], axis=1))
            return np.abs(scipy.fft.ifft(spectrum[:, None] * gains, overwrite_x=True)[..., :length])

        ours = partial(bank.energy, rows, profiles=True, threads=1)
        assert np.abs(peer() - ours()).max() < 1e-4
        theirs, own = race(peer, ours, seconds=0.1, rounds=2)
        row(f"{shape[0]} of {length}", 1e3 * theirs, 1e3 * own, theirs / own)


if __name__ == "__main__":
    for size in (128, 128), (481, 321), (1024, 1024):
        banks(size)
    signals()
