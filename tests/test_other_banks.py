"""Gabor and kernel banks, lists of angles, signals, tolerances and strides."""

import pickle

import cv2
import numpy as np
import pytest
from scipy import ndimage
from scipy.signal import fftconvolve
from skimage import data
from skimage.filters import gabor, gabor_kernel

from oracles.log_gabor import FWHM, exact_responses
from striate import GaborBank, KernelBank, LogGaborBank

MODES = {"reflect": "reflect", "periodic": "wrap", "mirror": "mirror"}
PADDING = {"reflect": "symmetric", "periodic": "wrap"}
PHOTO = data.camera()[150:246, 200:307] / 255  # 96 x 107
both = pytest.mark.parametrize("boundary", PADDING)


def error(found, exact):
    assert found.shape == exact.shape
    return np.abs(found - exact).max() / np.abs(exact).max()


def convolved(image, kernel, boundary):
    """By padding, since SciPy's own modes go wrong for kernels far larger than the image."""
    reach = [(side // 2,) * 2 for side in kernel.shape]
    return fftconvolve(np.pad(image, reach, PADDING[boundary]), kernel, "valid")


def test_gabor_equals_scikit_image():
    bank, image = GaborBank([4], 3), PHOTO[:40, :48]
    for found, angle in zip(bank.responses(image)[0], bank.angles, strict=True):
        even, odd = gabor(image, 1 / 4, angle, n_stds=7)
        assert error(found, even + 1j * odd) < 1e-4


@both
@pytest.mark.parametrize(("octaves", "aspect"), [(1, 1), (0.5, 2), (2.5, 0.5), (6, 3)])
def test_gabor_sweep(boundary, octaves, aspect, rng):
    wavelengths, angles = (2, 3.3, 9, 24), (0, 0.4, np.pi - 0.4, np.pi / 2, -2.5)
    bank = GaborBank(wavelengths, angles, octaves, aspect, boundary)
    for image in PHOTO, rng.random((61, 48)) + 1000:
        for found, wavelength in zip(bank.responses(image), wavelengths, strict=True):
            sigma = (
                wavelength / np.pi * np.sqrt(np.log(2) / 2) * (2**octaves + 1) / (2**octaves - 1)
            )
            options = {"sigma_x": sigma, "sigma_y": sigma / aspect, "n_stds": 9}
            kernels = [gabor_kernel(1 / wavelength, angle, **options) for angle in angles]
            assert error(found, np.array([convolved(image, k, boundary) for k in kernels])) < 1e-4
    assert error(bank.energy(PHOTO), np.abs(bank.responses(PHOTO))) < 1e-5


@pytest.mark.parametrize("boundary", MODES)
@pytest.mark.parametrize("shape", [(48, 60), (37, 53), (9, 16), (1, 31)])
def test_kernels_equal_scipy(boundary, shape, rng):
    image = rng.random(shape)
    sizes = [(3, 3), (4, 6), (1, 5), (11, 2), (13, 13), (1, 1), (5, 5)]
    real = [rng.normal(size=size) * 100.0**-i for i, size in enumerate(sizes)]
    mixed = [real[0], real[1] + 1j * rng.normal(size=(4, 6)), real[2], real[3]]
    for kernels in real, mixed, real[:3], mixed[:3]:  # the last two need no transform
        bank = KernelBank(kernels, boundary)
        found = bank.responses(image)
        assert found.dtype == (np.float32 if kernels[1] is real[1] else np.complex64)
        for each, kernel in zip(found, kernels, strict=True):
            assert error(each, ndimage.convolve(image, kernel, mode=MODES[boundary])) < 1e-4
        assert error(bank.energy(image), np.abs(found)) < 1e-6
        assert np.array_equal([r for _, r in bank.iter_responses(image, threads=3)], found)


@both
def test_a_kernel_may_outgrow_the_image(boundary, rng):
    image, kernel = rng.random((5, 7)), rng.normal(size=(31, 45))
    assert (
        error(
            KernelBank([kernel], boundary).responses(image)[0], convolved(image, kernel, boundary)
        )
        < 1e-4
    )


def test_a_model_trained_on_opencv_keeps_its_inputs():
    kernels = [cv2.getGaborKernel((21, 21), 4, angle, 10, 0.5) for angle in (0, 0.7, 2)]
    found = KernelBank([kernel[::-1, ::-1] for kernel in kernels], "mirror").responses(PHOTO)
    assert error(found, np.array([cv2.filter2D(PHOTO, -1, kernel) for kernel in kernels])) < 1e-4


@pytest.mark.parametrize("margin", [0, 6])
def test_an_offset_costs_a_derivative_no_precision(margin):
    bank = KernelBank([np.pad(np.ones((3, 3)), margin), [[1, 0, -1]]])
    total, slope = bank.responses(PHOTO + 1e7)
    assert error(slope, ndimage.convolve(PHOTO, [[1, 0, -1]])) < 1e-4
    assert error(total, ndimage.convolve(PHOTO + 1e7, np.ones((3, 3)))) < 1e-6
    assert bank.energy(np.full((8, 8), 1e25))[:, 3, 3] == pytest.approx([9e25, 0])


BANKS = {
    "log-Gabor": lambda **options: LogGaborBank((3, 12, 40), 4, 1.2, 15, **options),
    "Gabor": lambda **options: GaborBank((3, 12, 40), 4, **options),
    "kernels": lambda **options: KernelBank(
        [np.eye(5), np.tri(4) * 1j, np.ones((2, 7))], **options
    ),
}
every_bank = pytest.mark.parametrize("kind", BANKS)


@every_bank
def test_transfer_gives_the_responses_and_banks_pickle(kind):
    bank = pickle.loads(pickle.dumps(BANKS[kind](boundary="periodic")))
    exact = np.fft.ifft2(np.fft.fft2(PHOTO) * bank.transfer(PHOTO.shape))
    assert error(bank.responses(PHOTO), exact) < 1e-4


@every_bank
@both
@pytest.mark.parametrize("stride", [1, 2, 3, 4, 16, 200])
def test_a_stride_keeps_the_same_samples(kind, boundary, stride):
    full, bank = BANKS[kind](boundary=boundary), BANKS[kind](boundary=boundary, stride=stride)
    for image in PHOTO, PHOTO[:, :96].T:
        whole = full.responses(image)
        kept, scale = whole[..., ::stride, ::stride], np.abs(whole).max()
        assert np.abs(bank.responses(image) - kept).max() < 1e-4 * scale
        assert np.abs(bank.energy(image, threads=3) - np.abs(kept)).max() < 1e-4 * scale
        bright = image > 0.1
        means = np.abs(kept)[..., bright[::stride, ::stride]].mean(axis=-1)
        assert np.abs(bank.pooled_energy(image, None, mask=bright) - means).max() < 1e-4 * scale
    cells = bank.pooled_energy(PHOTO, 2 * stride)
    assert error(cells[..., 0, 0], bank.energy(PHOTO)[..., :2, :2].mean(axis=(-2, -1))) < 1e-5


@both
@pytest.mark.parametrize("tolerance", [1e-4, 1e-3, 4.9e-3, 5e-3, 1e-2, 0.1])
def test_tolerance_bounds_the_error(boundary, tolerance, rng):
    y, x = np.indices((128, 127))
    for image in data.coins()[:128, :127] / 255, rng.random(x.shape), (x + 2 * y > 150) * 1.0:
        bank = BANKS["log-Gabor"](boundary=boundary, tolerance=tolerance)
        exact = exact_responses(image, boundary, wavelengths=(3, 12, 40), orientations=4)
        assert error(bank.responses(image), exact) < tolerance
        bank = GaborBank([12], 2, boundary=boundary, tolerance=tolerance)
        exact = [convolved(image, gabor_kernel(1 / 12, t, n_stds=7), boundary) for t in bank.angles]
        assert error(bank.responses(image)[0], np.array(exact)) < tolerance


@both
def test_angles_and_bandwidths_by_scale(boundary):
    chosen, octaves, degrees = [5, 0, 7, 2], (0.8, 2), (20, 45)
    angles = np.array(chosen) * np.pi / 12
    found = LogGaborBank((4, 16), angles, octaves, degrees, boundary).responses(PHOTO)
    turned = LogGaborBank((4, 16), angles - np.pi, octaves, degrees, boundary).responses(PHOTO)
    assert error(turned, found.conj()) < 1e-4
    for scale, wavelength in enumerate((4, 16)):
        options = {
            "wavelengths": [wavelength],
            "octaves": octaves[scale],
            "degrees": degrees[scale],
        }
        assert error(found[scale], exact_responses(PHOTO, boundary, **options)[0, chosen]) < 1e-4
    gabors = GaborBank((4, 16), 2, octaves, boundary=boundary).energy(PHOTO)
    assert error(gabors[1], GaborBank([16], 2, 2, boundary=boundary).energy(PHOTO)[0]) < 1e-6


@both
@pytest.mark.parametrize("length", [3, 64, 101, 1000])
def test_signals(boundary, length, rng):
    signals = rng.normal(size=(2, 19, length)) * np.logspace(-6, 6, 19)[:, None]
    bank = LogGaborBank(boundary=boundary)
    period = (
        signals if boundary == "periodic" else np.concatenate([signals, signals[..., ::-1]], -1)
    )
    cycles = np.fft.rfftfreq(period.shape[-1])[1:]
    gains = np.zeros((5, period.shape[-1]))
    octaves = np.log2(np.outer(bank.wavelengths, cycles))
    gains[:, 1 : len(cycles) + 1] = np.exp(-0.5 * (FWHM * octaves / 1.2) ** 2) / (
        1 + (cycles == 0.5)
    )
    exact = np.fft.ifft(np.fft.fft(period)[..., None, :] * gains)[..., :length]
    found, energy = bank.responses(signals, profiles=True), bank.energy(signals, profiles=True)
    for index in np.ndindex(2, 19):
        assert error(found[index], exact[index]) < 1e-4
        assert error(energy[index], np.abs(exact[index])) < 1e-4
    assert error(bank.responses(signals[1, 3]), exact[1, 3]) < 1e-4

    signal = 5 + signals[0, 9]
    row = gabor_kernel(1 / 6, n_stds=7).sum(axis=0)
    exact = convolved(signal[None], row[None], boundary)
    assert error(GaborBank([6], boundary=boundary).responses(signal), exact) < 1e-4
    assert error(KernelBank([row], boundary, stride=2).responses(signal), exact[:, ::2]) < 1e-4
    assert (
        error(GaborBank([6], boundary=boundary, stride=2).energy(signal), abs(exact[:, ::2])) < 1e-4
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: KernelBank([]), "number of kernels"),
        (lambda: KernelBank(np.eye(3)), r"pass \[kernel\]"),
        (lambda: KernelBank([np.eye(2), np.zeros((2, 2, 2))]), "kernel 1 must be a 2-D"),
        (lambda: KernelBank([np.zeros((0, 3))]), "kernel 0 is 0 x 3"),
        (lambda: KernelBank([[[np.nan]]]), "non-finite"),
        (lambda: KernelBank([np.eye(3)]).energy(np.arange(9)), "1-D kernels"),
        (lambda: GaborBank([4], aspect=0), "aspect is 0"),
        (lambda: GaborBank([4], boundary="mirror"), "boundary"),
        (lambda: GaborBank([4], [0, 45, 90]), "radians"),
        (lambda: LogGaborBank(bandwidth_octaves=[1, 2]), "2 values for 5 wavelengths"),
        (lambda: LogGaborBank(tolerance=1e-6), "tolerance is"),
        (lambda: LogGaborBank(stride=0), "stride is 0"),
        (lambda: LogGaborBank(stride=3).pooled_energy(PHOTO), "multiple of the stride"),
    ],
)
def test_bad_banks_get_one_line(make, message):
    with pytest.raises(ValueError, match=message) as caught:
        make()
    assert "\n" not in str(caught.value)
