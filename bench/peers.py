"""The log-Gabor bank as a skilled user would write it, on pyFFTW and on SciPy."""

import numpy as np
import scipy.fft

import paths  # noqa: F401
from oracles.log_gabor import exact_responses, transfer  # noqa: F401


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


def scipy_energy(shape):
    """The same bank on scipy.fft, which wins at awkward sizes."""
    gains = float_gains(shape)
    out = np.empty(gains.shape, np.float32)

    def energy(image):
        spectrum = scipy.fft.fft2(image)
        for gain, plane in zip(gains, out, strict=True):
            np.abs(scipy.fft.ifft2(spectrum * gain, overwrite_x=True), out=plane)
        return out

    return energy
