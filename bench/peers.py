"""The log-Gabor bank as a skilled user would write it: a float64 oracle, and two tuned peers."""

import numpy as np
import scipy.fft

WAVELENGTHS = (3, 6, 12, 24, 48)
FWHM = 2 * np.sqrt(2 * np.log(2))


def transfer(shape, wavelengths=WAVELENGTHS, orientations=12, octaves=1.2, degrees=15.0):
    """Log-Gabor transfer functions, (scales, orientations, *shape), in FFT order."""
    centres = np.arange(orientations)[:, None, None] * np.pi / orientations

    def gain(fy, fx):
        with np.errstate(divide="ignore"):
            radial = np.log2(np.multiply.outer(wavelengths, np.hypot(fy[:, None], fx))) / octaves
        angular = (
            (np.arctan2(fy[:, None], fx) - centres + np.pi) % (2 * np.pi) - np.pi
        ) / np.deg2rad(degrees)
        return np.exp(-0.5 * (FWHM * radial[:, None]) ** 2) * np.exp(-0.5 * (FWHM * angular) ** 2)

    # An even side's Nyquist bin is both -1/2 and +1/2: it takes the mean of the two gains.
    rows, columns = shape
    gains = gain(*(np.append(np.fft.fftfreq(side), 0.5) for side in shape))
    if rows % 2 == 0:
        gains[..., rows // 2, :] = (gains[..., rows // 2, :] + gains[..., -1, :]) / 2
    if columns % 2 == 0:
        gains[..., columns // 2] = (gains[..., columns // 2] + gains[..., -1]) / 2
    return gains[..., :-1, :-1]


def exact_responses(image, boundary="reflect", **bank):
    """Float64 oracle for the complex responses."""
    rows, columns = image.shape
    image = image.astype(np.float64)
    if boundary == "reflect":
        image = np.pad(image, ((0, rows), (0, columns)), mode="symmetric")
    return scipy.fft.ifft2(scipy.fft.fft2(image) * transfer(image.shape, **bank))[
        ..., :rows, :columns
    ]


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
