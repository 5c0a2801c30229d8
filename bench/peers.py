"""The log-Gabor bank as a skilled user would write it, on pyFFTW, SciPy, OpenCV and ducc0."""

from functools import lru_cache, partial

import numpy as np
import scipy.fft

import paths  # noqa: F401
from oracles.log_gabor import transfer


@lru_cache(1)  # the four peers of one size share them
def float_gains(shape, **bank):
    gains = transfer(shape, **bank).reshape(-1, *shape)
    return np.where(gains < 1e-12, 0, gains).astype(np.float32)  # denormals would slow the peer


def pyfftw_energy(shape, **bank):
    """The periodic 60-filter energy bank with measured plans and nothing allocated per call."""
    import pyfftw

    gains = float_gains(shape, **bank) / np.float32(np.prod(shape))
    spectrum, work = (pyfftw.empty_aligned(shape, np.complex64) for _ in range(2))
    forward = pyfftw.FFTW(spectrum, spectrum, axes=(0, 1), planning_timelimit=3)
    backward = pyfftw.FFTW(work, work, axes=(0, 1), direction="FFTW_BACKWARD", planning_timelimit=3)
    out = np.empty(gains.shape, np.float32)

    def energy(image):
        spectrum[:] = image
        forward.execute()
        for gain, plane in zip(gains, out, strict=True):
            np.multiply(spectrum, gain, out=work)
            backward.execute()
            np.abs(work, out=plane)
        return out

    return energy


def cell_means(energy, cell=16):
    """Summing whole rows first is about four times quicker than one mean over two axes."""
    planes, rows, columns = energy.shape
    strips = energy.reshape(planes, rows // cell, cell, columns).sum(axis=2)
    return strips.reshape(planes, -1, columns // cell, cell) @ np.full(cell, cell**-2, np.float32)


def looped_energy(shape, bank, forward, inverse):
    """The periodic bank from stored gains. `inverse` works in place, and does not normalise."""
    gains = float_gains(shape, **bank) / np.float32(np.prod(shape))
    work, out = np.empty(shape, np.complex64), np.empty(gains.shape, np.float32)

    def energy(image):
        spectrum = forward(image)
        for gain, plane in zip(gains, out, strict=True):
            np.abs(inverse(np.multiply(spectrum, gain, out=work)), out=plane)
        return out

    return energy


def scipy_energy(shape, **bank):
    inverse = partial(scipy.fft.ifft2, norm="forward", overwrite_x=True)
    return looped_energy(shape, bank, scipy.fft.fft2, inverse)


def opencv_energy(shape, **bank):
    """The quickest peer at smooth sizes on AVX2."""
    import cv2

    cv2.setNumThreads(1)

    def forward(image):
        return cv2.dft(image, flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64)[..., 0]

    def inverse(work):
        pairs = work.view(np.float32).reshape(*shape, 2)
        cv2.idft(pairs, pairs)
        return work

    return looped_energy(shape, bank, forward, inverse)


def ducc_energy(shape, **bank):
    """The quickest peer at sizes with large prime factors."""
    from ducc0.fft import c2c

    return looped_energy(shape, bank, c2c, lambda work: c2c(work, forward=False, out=work))


ENERGY_PEERS = {
    "pyFFTW": pyfftw_energy,
    "SciPy": scipy_energy,
    "OpenCV": opencv_energy,
    "ducc0": ducc_energy,
}
