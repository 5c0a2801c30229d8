import warnings

import numpy as np
import pytest
from skimage import data

from oracles import phase as oracle
from striate import monogenic, phase_symmetry

PATCH = data.camera()[100:161, 150:240] / 255
Y, X = np.mgrid[-64:65, -64:65]


@pytest.mark.parametrize("polarity", [0, 1, -1])
def test_symmetry_equals_phasepack_under_its_boundary(polarity):
    image = data.coins()[40:168, 100:292]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        symmetry, degrees, *_ = pytest.importorskip("phasepack").phasesym(image, polarity=polarity)
    found = phase_symmetry(image, polarity=polarity, boundary="periodic")
    assert np.abs(found.symmetry - symmetry).max() < 3e-3 < symmetry.max() / 30
    same = abs(np.sin(found.orientation + np.deg2rad(degrees))) < 1e-3  # it turns the other way
    assert same.mean() > 0.995


@pytest.mark.parametrize(
    ("polarity", "filters"),
    [(0, {}), (1, {"boundary": "periodic", "orientations": 5}), (-1, {"spread": "gaussian"})],
)
def test_symmetry_equals_the_formula(polarity, filters):
    found = phase_symmetry(PATCH, polarity=polarity, **filters)
    responses = oracle.responses(PATCH, 5, 0.4, 20, **filters)
    assert found.noise_threshold == pytest.approx(oracle.noise_thresholds(responses), rel=5e-3)
    want, each = oracle.symmetry(responses, found.noise_threshold, 1e-4 * np.ptp(PATCH), polarity)
    assert np.abs(found.symmetry - want).max() < 1e-4 < want.max() / 1000
    assert np.mean(np.round(found.orientation / np.pi * len(each)) == each.argmax(axis=0)) > 0.999


@pytest.mark.parametrize("degrees", [0, 30, 90, 120])
def test_symmetry_finds_lines_and_not_steps(degrees):
    across = X * np.cos(np.deg2rad(degrees)) + Y * np.sin(np.deg2rad(degrees))
    line = np.exp(-0.5 * across**2)
    found = phase_symmetry(line)
    assert found.symmetry[64, 64] > 0.8
    assert found.orientation[64, 64] == pytest.approx(np.deg2rad(degrees))
    assert phase_symmetry(line, polarity=-1).symmetry[64, 64] == 0
    assert phase_symmetry(np.tanh(across)).symmetry[64, 64] == 0


def test_symmetry_discounts_noise_and_ignores_exposure(rng):
    assert phase_symmetry(rng.normal(size=(96, 96))).symmetry.max() == 0
    brighter = phase_symmetry(3e9 * PATCH + 1e12)
    assert np.abs(brighter.symmetry - phase_symmetry(PATCH).symmetry).max() < 1e-4


def test_symmetry_in_tiles_equals_the_whole():
    whole, tiled = (phase_symmetry(data.camera(), scales=2, tile_above=n) for n in (10**6, 1000))
    assert 0 < np.abs(tiled.symmetry - whole.symmetry).max() < 0.01


@pytest.mark.parametrize("boundary", ["reflect", "periodic"])
@pytest.mark.parametrize(("wavelength", "sigma_ratio"), [(2, 0.55), (8, 0.55), (60, 0.8)])
@pytest.mark.parametrize("shape", [(61, 90), (32, 17), (1, 40)])
def test_monogenic_equals_the_formula(boundary, wavelength, sigma_ratio, shape):
    image = PATCH[: shape[0], : shape[1]]
    found = monogenic(image, wavelength, sigma_ratio=sigma_ratio, boundary=boundary)
    even, odd = (found.amplitude * part(found.phase) for part in (np.cos, np.sin))
    parts = even, odd * np.cos(found.orientation), odd * np.sin(found.orientation)
    want = oracle.monogenic(image, wavelength, sigma_ratio, boundary)
    assert np.abs(parts - want).max() < 1e-4 * found.amplitude.max() + 3e-6 * np.ptp(image)
    assert 0 <= found.orientation.min() <= found.orientation.max() < np.pi


@pytest.mark.parametrize("cycles", [(0, 12), (12, 0), (5, 12), (9, -4)])
def test_stripes_give_their_amplitude_phase_and_orientation(cycles):
    y, x = np.mgrid[:96, :96]
    phase = 2 * np.pi * (cycles[0] * y + cycles[1] * x) / 96 + 0.3
    found = monogenic(7 + 2 * np.cos(phase), 96 / np.hypot(*cycles), boundary="periodic")
    assert np.abs(found.amplitude * np.exp(1j * found.phase) - 2 * np.exp(1j * phase)).max() < 2e-4
    sloped = abs(np.sin(phase)) > 0.1
    assert np.abs(found.orientation - np.arctan2(*cycles))[sloped].max() < 1e-3


@pytest.mark.parametrize("wavelength", [4, 30])
def test_vertical_structure_does_not_scatter_between_0_and_pi(wavelength):
    assert not monogenic(np.tile(data.camera()[300], (40, 1)), wavelength).orientation.any()


MAPS = {
    "symmetry": lambda image, **more: phase_symmetry(image, scales=3, **more),
    "amplitude": lambda image, **more: monogenic(image, 6, **more),
}


@pytest.mark.parametrize("name", MAPS)
def test_batches_channels_threads_and_out(name, rng):
    call, bands = MAPS[name], rng.random((40, 50, 9)).cumsum(axis=0)
    each = [getattr(call(bands[..., i], threads=1), name) for i in range(9)]
    found = call(bands, channel_axis=-1, threads=2)
    assert np.array_equal(getattr(found, name), each)
    assert np.any(each)
    call(np.moveaxis(bands, -1, 0)[::-1], out=found)
    assert np.array_equal(getattr(found, name), each[::-1])
    with pytest.raises(ValueError, match="only one image can be drawn"):
        found.plot()


@pytest.mark.parametrize("name", MAPS)
def test_missing_pixels_make_no_structure(name):
    call, image = MAPS[name], 1000 + 100 * PATCH
    hole = np.zeros(image.shape, bool)
    hole[:12, :15] = True
    want = getattr(call(image, mask=~hole), name)
    declared = call(np.ma.MaskedArray(np.where(hole, 0, image), hole))
    for found in declared, call(np.where(hole, np.nan, image), mask=~hole):
        assert np.array_equal(found.orientation.mask, hole)
        assert (
            np.quantile(np.abs(getattr(found, name) - want).compressed(), 0.95) < 0.03 * want.max()
        )
    assert len(declared.plot().axes) == (4 if name == "symmetry" else 6)


@pytest.mark.parametrize("name", MAPS)
@pytest.mark.parametrize("shape", [(32, 32), (1, 1), (2, 64)])
def test_constant_image(name, shape):
    found = MAPS[name](np.full(shape, 1000.0))
    assert not np.any([getattr(found, name), found.orientation])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: phase_symmetry(PATCH, polarity=2), "polarity is 2"),
        (lambda: monogenic(PATCH, 1), "wavelength is 1; it must be from 2"),
        (lambda: monogenic(PATCH, 8, sigma_ratio=1), "sigma_ratio is 1"),
        (lambda: monogenic(1e300 * PATCH, 8), "rescale the image"),
        (lambda: monogenic(np.full((4, 5), np.inf), 8), "infinity"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
