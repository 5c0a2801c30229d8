import itertools
import pickle
import threading
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import scipy.fft

import peers
import striate
from oracles import log_gabor
from striate import LogGaborBank, _plans

BOUNDARIES = ("reflect", "periodic")
SHAPES = [(2, 64), (4, 4), (1, 37), (48, 80), (63, 63), (67, 101), (130, 34), (77, 143), (96, 160)]
BANKS = [
    {"wavelengths": (2, 5.5, 300), "orientations": 1, "octaves": 2.0, "degrees": 180.0},
    {"wavelengths": (2.2, 9), "orientations": 2, "octaves": 6.0, "degrees": 400.0},
    {"wavelengths": (4, 8), "orientations": 5, "octaves": 0.2, "degrees": 4.0},
    {"wavelengths": (3, 7, 20), "orientations": 6, "octaves": 1.5, "degrees": 45.0},
]


def error(found, exact):
    return np.abs(found - exact).max() / np.abs(exact).max()


def brownian(rng, shape):
    """An image with far more power below the passband than in it."""
    return rng.standard_normal(shape).cumsum(0).cumsum(1)


def worst_error():
    """The largest error over sizes, banks, boundaries and kinds of image."""
    rng, worst = np.random.default_rng(1), 0.0
    cases = [(shape, {}) for shape in SHAPES]
    cases += [(shape, bank) for shape in [(40, 64), (53, 38)] for bank in BANKS]
    for shape, settings in cases:
        for boundary in BOUNDARIES:
            bank = LogGaborBank(*settings.values(), boundary=boundary)
            for image in rng.random(shape), brownian(rng, shape):
                exact = log_gabor.exact_responses(image, boundary, **settings)
                worst = max(worst, error(bank.responses(image), exact))
                worst = max(worst, error(bank.energy(image), np.abs(exact)))
    return worst


@pytest.mark.parametrize("level", ["baseline", "avx2", "avx512"])
def test_matches_float64_at_every_simd_level(level, python):
    printed = python("import test_bank; print(test_bank.worst_error())", STRIATE_SIMD=level)
    assert float(printed) < 1e-4


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_large_awkward_image(boundary, rng):
    settings = {"wavelengths": (3, 48), "orientations": 3, "octaves": 1.2, "degrees": 15.0}
    image = brownian(rng, (1031, 600))
    found = LogGaborBank(*settings.values(), boundary=boundary).responses(image)
    assert error(found, log_gabor.exact_responses(image, boundary, **settings)) < 1e-4


def test_single_frequencies_across_the_passband(rng):
    """One cosine has nothing to hide an error behind."""
    shape = (74, 120)
    y, x = np.indices(shape)
    gains, bank = log_gabor.transfer(shape), LogGaborBank(boundary="periodic")
    for ky, kx in [(37, 60), (0, 60), (0, 1), (1, 0), *rng.integers(1, 38, (25, 2))]:
        image = np.cos(2 * np.pi * (ky * y / shape[0] + kx * x / shape[1]))
        assert error(bank.responses(image), np.fft.ifft2(np.fft.fft2(image) * gains)) < 1e-4


@pytest.mark.parametrize("wavelength", [5, 7, 9, 11, 16])
def test_frequencies_in_a_filters_skirt(wavelength):
    """There the interpolation is least exact. A cosine of amplitude 1 leaves under 2e-5."""
    shape = (149, 151)
    y, x = np.indices(shape)
    gains = log_gabor.transfer(shape, wavelengths=[wavelength])
    bank = LogGaborBank([wavelength], boundary="periodic")
    for ky, kx in itertools.product(range(2, 75, 12), range(3, 76, 8)):
        image = np.cos(2 * np.pi * (ky * y / shape[0] + kx * x / shape[1]))
        exact = scipy.fft.ifft2(np.complex64(np.fft.fft2(image) * gains))
        assert np.abs(bank.responses(image) - exact).max() < 2e-5


@pytest.mark.parametrize("shape", [(1, 1), (8, 8), (31, 48)])
def test_transfer(shape):
    assert np.abs(LogGaborBank().transfer(shape) - log_gabor.transfer(shape)).max() < 1e-5


@pytest.mark.parametrize("peer", peers.ENERGY_PEERS)
def test_agrees_with_each_peer(peer, rng):
    image = rng.random((48, 64), np.float32)
    energy = LogGaborBank(boundary="periodic").energy(image).reshape(60, 48, 64)
    assert error(energy, peers.ENERGY_PEERS[peer](image.shape)(image)) < 1e-4


def test_agrees_with_diplib(rng):
    dip = pytest.importorskip("diplib")
    spectrum = np.fft.fft2(rng.random((128, 128)))
    spectrum[64] = spectrum[:, 64] = 0  # DIPlib has another rule for the Nyquist bins
    image = np.fft.ifft2(spectrum).real.astype(np.float32)
    bank = LogGaborBank(bandwidth_degrees=27.2, boundary="periodic")
    sigma = bank.bandwidth_octaves * np.log(2) / log_gabor.FWHM
    theirs = dip.LogGaborFilterBank(image, list(bank.wavelengths), float(np.exp(-sigma)), 12)
    theirs = np.abs(np.asarray(theirs)).reshape(*image.shape, 5, 12).transpose(2, 3, 0, 1)
    assert error(bank.energy(image), theirs[:, -np.arange(12)]) < 0.005  # its angles run backwards


@pytest.mark.parametrize("level", [0, 1000, 0.1])
@pytest.mark.parametrize("shape", [(32, 32), (1, 1), (7, 45)])
def test_constant_image_has_no_energy(shape, level):
    assert not LogGaborBank().energy(np.full(shape, level)).any()


def test_bright_column():
    image = np.zeros((33, 65))
    image[:, 32] = 1
    on_it = LogGaborBank().responses(image)[:, 0, :, 32]
    assert (on_it.real > 0).all()
    assert np.abs(on_it.imag).max() < 1e-4 * on_it.real.max()


def test_left_edge_does_not_reach_the_right():
    image = np.zeros((32, 512))
    image[:, :4] = 1
    energy = LogGaborBank().energy(image)
    assert energy[..., -1].max() < 1e-3 * energy.max()


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_symmetries_and_linearity(boundary, rng):
    bank, (a, b) = LogGaborBank(boundary=boundary), rng.random((2, 48, 83))
    energy, each = bank.energy(a), np.arange(12)
    assert error(bank.energy(a.T), energy[:, (6 - each) % 12].swapaxes(2, 3)) < 1e-4
    assert error(bank.energy(a[:, ::-1]), energy[:, -each, :, ::-1]) < 1e-4
    assert error(bank.energy(a[::-1]), energy[:, -each, ::-1]) < 1e-4
    assert error(bank.energy(np.rot90(a)), np.rot90(energy[:, each - 6], axes=(2, 3))) < 1e-4
    assert error(bank.responses(2 * a - b), 2 * bank.responses(a) - bank.responses(b)) < 1e-4


@pytest.mark.parametrize(("gain", "offset"), [(1e-30, 0), (1e30, 0), (1, 1e9)])
def test_extreme_units_and_offsets(gain, offset, rng):
    image, bank = rng.random((40, 40)), LogGaborBank()
    assert error(bank.energy(gain * image + offset) / np.float64(gain), bank.energy(image)) < 1e-4


@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_threads_and_batches_change_nothing(boundary, rng):
    bank, images = LogGaborBank(boundary=boundary), rng.random((3, 4, 37, 50, 3))
    alone = [[bank.responses(image, threads=1) for image in row] for row in images]
    for threads in 1, 2, 5, 40:
        assert np.array_equal(bank.responses(images, threads=threads), alone)
    assert bank.energy(images[:0]).shape == (0, 4, 5, 12, 37, 50)


def test_one_filter_at_a_time(rng):
    bank, image = LogGaborBank(), rng.random((30, 41))
    streamed, whole = list(bank.iter_responses(image)), bank.responses(image)
    assert len(streamed) == 60
    assert all(np.array_equal(response, whole[s, o]) for s, o, response in streamed)


def test_python_threads_on_several_sizes(rng):
    bank, images = LogGaborBank(), [rng.random((side, side + 9)) for side in (31, 47, 64, 97)]
    found = {}

    def work(i):
        found[i] = [bank.energy(images[i], threads=2) for _ in range(5)]

    workers = [threading.Thread(target=work, args=(i,)) for i in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    for i, image in enumerate(images):
        assert all(np.array_equal(each, bank.energy(image, threads=1)) for each in found[i])


def test_pickles_and_compares():
    bank = LogGaborBank([4, 8], 6, boundary="periodic")
    assert pickle.loads(pickle.dumps(bank)) == LogGaborBank((4.0, 8.0), 6, boundary="periodic")


def test_plan_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(_plans, "MAX_BYTES", 2**22)
    for side in range(100, 130):
        LogGaborBank().pooled_energy(np.zeros((side, 64)))
    assert 0 < _plans.cached_bytes() <= 2**22


def test_workspaces_can_be_released(rng):
    image = rng.random((50, 50))
    before = LogGaborBank().energy(image)
    striate.release_workspaces()
    assert np.array_equal(LogGaborBank().energy(image), before)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"wavelengths": [1.9]}, "wavelength is 1.9; it must be from 2"),
        ({"wavelengths": [np.nan]}, "wavelength is nan"),
        ({"wavelengths": []}, "at least one wavelength"),
        ({"wavelengths": range(2, 100), "orientations": 360}, "limit is 4096"),
        ({"orientations": 0}, "from 1 to 360"),
        ({"bandwidth_octaves": 0}, "bandwidth_octaves is 0"),
        ({"bandwidth_degrees": -1}, "bandwidth_degrees is -1"),
        ({"boundary": "wrap"}, "'reflect' or 'periodic'"),
    ],
)
def test_impossible_parameters(settings, message):
    with pytest.raises(ValueError, match=message):
        LogGaborBank(**settings)


def test_output_too_large_is_refused_with_alternatives():
    huge = np.broadcast_to(np.float32(0), (1000, 20000, 20000))
    with pytest.raises(MemoryError, match=r"GB.*pooled_energy, iter_responses"):
        LogGaborBank().energy(huge)


def test_scratch_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**9))
    with pytest.raises(MemoryError, match=r"filtering 20000 x 20000 pixels needs 9\.6 GB"):
        LogGaborBank().pooled_energy(np.broadcast_to(np.float32(0), (20000, 20000)), None)
