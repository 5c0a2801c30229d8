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


def pyfftw_responses(shape, kept=60):
    """The complex responses. Each is inverted straight into its plane, one of `kept` in turn."""
    import pyfftw

    gains = float_gains(shape) / np.float32(np.prod(shape))
    spectrum, work = (pyfftw.empty_aligned(shape, np.complex64) for _ in range(2))
    out = pyfftw.empty_aligned((kept, *shape), np.complex64)
    forward = pyfftw.FFTW(spectrum, spectrum, axes=(0, 1), planning_timelimit=3)
    flags = "FFTW_MEASURE", "FFTW_DESTROY_INPUT"
    backward = pyfftw.FFTW(work, out[0], (0, 1), "FFTW_BACKWARD", flags, planning_timelimit=3)

    def responses(image):
        spectrum[:] = image
        forward.execute()
        for index, gain in enumerate(gains):
            np.multiply(spectrum, gain, out=work)
            backward.update_arrays(work, out[index % kept])
            backward.execute()
        return out

    return responses


def numpy_transfer(shape):
    """The default gains in float32, as products of radial and angular parts."""

    def gaussian(widths):
        return np.exp(np.maximum(np.float32(-0.5 * FWHM**2) * widths * widths, -40))

    fy, fx = (np.float32(np.fft.fftfreq(side)) for side in shape)
    octaves = np.log2(fy[:, None] ** 2 + fx**2 + np.float32(1e-30)) / 2
    radial = gaussian((octaves + np.log2(np.float32(WAVELENGTHS))[:, None, None]) / 1.2)
    turns = np.abs(
        np.arctan2(fy[:, None], fx) * np.float32(12 / np.pi) - np.float32(range(12))[:, None, None]
    )
    return radial[:, None] * gaussian(np.minimum(turns, 24 - turns))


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
