import pickle
import runpy
import warnings
from pathlib import Path

import numpy as np
import pytest
from scipy.special import erf
from skimage import data

from oracles import phase as oracle
from striate import phase_congruency

INSIDE = np.s_[32:-32, 32:-32]


def phasepack_maps(image, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return pytest.importorskip("phasepack").phasecong(image, nscale=4, **options)


@pytest.mark.parametrize("image", [data.camera()[::2, ::2], data.coins(), data.text()])
def test_correlates_with_phasepack(image):
    found, (edges, corners) = phase_congruency(image), phasepack_maps(image)[:2]
    assert np.corrcoef(found.edges[INSIDE].ravel(), edges[INSIDE].ravel())[0, 1] > 0.97
    assert np.corrcoef(found.corners[INSIDE].ravel(), corners[INSIDE].ravel())[0, 1] > 0.97


def test_equals_phasepack_under_its_boundary_with_other_settings():
    image = data.camera()[100:228, 150:342]
    found = phase_congruency(
        image, orientations=5, min_wavelength=4, k=3, cutoff=0.4, gain=6, boundary="periodic"
    )
    edges, *_ = phasepack_maps(image, norient=5, minWaveLength=4, k=3, cutOff=0.4, g=6)
    assert np.abs(found.edges - edges).max() < 0.02


@pytest.mark.parametrize("degrees", [0, 20, 75, 90, 140])
def test_orientation_and_phase(degrees):
    y, x = np.mgrid[-64:65, -64:65]
    angle = np.deg2rad(degrees)
    across = x * np.cos(angle) + y * np.sin(angle)
    line = np.exp(-0.5 * across**2)
    for image, phase in (erf(across), 0), (line, np.pi / 2), (-line, -np.pi / 2):
        found = phase_congruency(image)
        assert found.edges[64, 64] > 0.2
        assert abs(np.sin(found.orientation[64, 64] - angle)) < 0.03
        assert found.phase[64, 64] == pytest.approx(phase, abs=0.05)
        assert 0 <= found.orientation.min() <= found.orientation.max() < np.pi


def test_flat_regions_and_borders_are_silent():
    image = np.zeros((64, 512))
    image[:, 256:] = 1
    edges = phase_congruency(image).edges
    assert edges[:, 255:257].min() > 0.1
    assert edges[:, :100].max() == edges[:, -100:].max() == 0


@pytest.mark.parametrize("shape", [(32, 32), (1, 1), (2, 64)])
def test_constant_image(shape):
    found = phase_congruency(np.full(shape, 1000.0))
    assert not np.any([found.edges, found.corners, found.orientation, found.phase])


@pytest.mark.parametrize(("gain", "offset"), [(3e-7, 0), (1e200, 0), (0.7, 1e6)])
def test_ignores_exposure(gain, offset):
    image = data.coins()[:120, :150].astype(float)
    found = phase_congruency(gain * image + offset)
    assert np.abs(found.edges - phase_congruency(image).edges).max() < 1e-4


def test_transposition_threads_and_batches():
    image = data.coins()[:99, :130]
    alone = phase_congruency(image, threads=1)
    assert np.abs(phase_congruency(image.T).edges.T - alone.edges).max() < 1e-3
    batch = phase_congruency([image[::-1], image], threads=3)
    assert np.array_equal(batch.edges[1], alone.edges)
    assert np.array_equal(pickle.loads(pickle.dumps(batch)).phase[1], alone.phase)
    assert len(alone.plot().axes) == 8


@pytest.mark.parametrize(
    "option", [{"scales": 1}, {"orientations": 1}, {"ratio": 1}, {"k": np.nan}, {"cutoff": 2}]
)
def test_impossible_parameters(option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} is .*must be from"):
        phase_congruency(np.eye(8), **option)


def test_a_batch_is_shared_among_threads_and_names_its_bad_image(rng):
    images = rng.random((20, 24, 31))
    alone = [phase_congruency(image, threads=1).edges for image in images]
    np.testing.assert_array_equal(phase_congruency(images, threads=2).edges, alone)
    images[13, 2, 5] = np.nan
    with pytest.raises(ValueError, match=r"column 5 \(image 13"):
        phase_congruency(images, threads=2)


PATCH = data.camera()[100:161, 150:240] / 255


@pytest.mark.parametrize(
    "filters",
    [
        {},
        {"boundary": "periodic", "orientations": 5},
        {"spread": "gaussian", "bandwidth_degrees": 40, "lowpass": None, "orientations": 3},
        {"sigma_ratio": 0.75, "lowpass": 0.3, "scales": 2},
    ],
)
def test_equals_the_formula(filters):
    image = np.clip(PATCH, 0.15, 0.6)  # so that the usual range, which sets the floor, is the whole
    found = phase_congruency(image, by_orientation=True, k=1, cutoff=0.3, gain=7, **filters)
    responses = oracle.responses(image, **{"scales": 4, "lowpass": 0.45, "power": 30} | filters)
    assert found.noise_threshold == pytest.approx(oracle.noise_thresholds(responses, 1), rel=5e-3)
    want = oracle.congruency(responses, found.noise_threshold, 1e-4 * 0.45, cutoff=0.3, gain=7)
    for ours, exact in zip((found.edges, found.corners, found.by_orientation), want, strict=True):
        assert np.abs(ours - exact).max() < 1e-4 < exact.max() / 100
    amplitudes = abs(responses).sum(axis=0)
    assert np.abs(found.amplitudes - amplitudes).max() < 1e-4 * amplitudes.max()


def test_a_bandwidth_in_octaves_replaces_the_sigma_ratio():
    octaves = -np.sqrt(8 * np.log(2)) * np.log2(0.7)
    want = phase_congruency(PATCH, sigma_ratio=0.7).edges
    assert np.abs(phase_congruency(PATCH, bandwidth_octaves=octaves).edges - want).max() < 1e-5


def test_maps_by_orientation_and_a_fixed_threshold_equal_phasepacks():
    image = data.camera()[100:228, 150:342]
    found = phase_congruency(
        image, noise_threshold=9 / 255, by_orientation=True, boundary="periodic"
    )
    theirs = np.array(phasepack_maps(image, noiseMethod=9)[4])
    theirs = theirs[-np.arange(6)]  # its angles turn the other way
    assert np.abs(found.by_orientation - theirs).max() < 0.02
    assert found.noise_threshold == pytest.approx([9 / 255] * 6)


def test_reported_thresholds_give_the_same_maps_again():
    first = phase_congruency(PATCH)
    assert first.by_orientation is None
    again = phase_congruency(PATCH, noise_threshold=first.noise_threshold, k=50)
    assert np.array_equal(again.edges, first.edges)


def test_a_threshold_of_zero_leaves_flat_regions_silent():
    image = np.zeros((64, 512))
    image[:, 256:] = 1
    assert phase_congruency(image, noise_threshold=0).edges[:, :100].max() == 0


def test_out_is_an_array_or_an_earlier_result():
    pair = np.array([PATCH, PATCH[::-1]])
    want = phase_congruency(pair, by_orientation=True)
    array = np.empty((4, *pair.shape), np.float32)
    assert np.shares_memory(phase_congruency(pair, out=array).phase, array[3])
    assert np.array_equal(array, [want.edges, want.corners, want.orientation, want.phase])
    earlier = phase_congruency(pair[::-1], by_orientation=True)
    assert phase_congruency(pair, by_orientation=True, out=earlier).edges is earlier.edges
    assert np.array_equal(earlier.by_orientation, want.by_orientation)
    assert np.array_equal(
        want.amplitudes[1], phase_congruency(pair[1], by_orientation=True).amplitudes
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise_threshold": -1}, "noise_threshold is -1"),
        ({"noise_threshold": np.nan}, "noise_threshold is nan"),
        ({"noise_threshold": [1, 2]}, "has 2 values; give one, or one for each of 6"),
        ({"noise_threshold": []}, "give one number"),
        ({"spread": "flat"}, "spread is 'flat'"),
        ({"lowpass": 0}, "lowpass is 0"),
        ({"bandwidth_degrees": 0}, "bandwidth_degrees is 0"),
        ({"tile_above": 0}, "tile_above is 0"),
        ({"out": np.empty((4, 8, 8))}, r"out must be float32 of shape \(4, 8, 8\)"),
        ({"out": np.empty((4, 8, 8), "f4"), "by_orientation": True}, "pass an earlier result"),
        ({"out": phase_congruency(np.eye(8)), "by_orientation": True}, "out has no by_orientation"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        phase_congruency(np.eye(8), **options)


@pytest.mark.parametrize("boundary", ["reflect", "periodic"])
def test_tiles_equal_the_whole(boundary, rng):
    image = data.camera()[:, 20:].astype(np.float32)
    image[:, 200:] += rng.normal(0, 6, (512, 292))  # so each tile has other noise than the whole
    image[400:, :150], image[100, 90] = 0, 1e9
    mask = np.ones(image.shape, bool)
    mask[:200, 300:] = False
    options = {"scales": 2, "orientations": 3, "boundary": boundary, "mask": mask}
    whole, tiled = (
        phase_congruency(image, by_orientation=True, tile_above=size, **options)
        for size in (image.size, 1000)
    )
    assert tiled.noise_threshold == pytest.approx(whole.noise_threshold, rel=5e-3)
    assert 0 < np.abs(tiled.edges - whole.edges).max() < 0.03
    assert np.quantile(np.abs(tiled.by_orientation - whole.by_orientation), 0.99) < 5e-3


def test_an_image_too_large_for_memory_is_refused_at_once(monkeypatch):
    monkeypatch.setattr("striate._memory.available_memory", lambda: 10**9)
    with pytest.raises(MemoryError, match=r"needs 1\.\d GB.*chunked"):
        phase_congruency(np.broadcast_to(np.uint8(0), (6000, 6000)))


# piq 0.8.0's fsim of the example's damaged copies, in float64.
PIQ = {
    "astronaut": [0.99395, 0.87829, 0.85441, 0.94977, 0.88357, 0.74164],
    "coins": [0.95416, 0.63458, 0.71983, 0.86544, 0.8979, 0.69551],
}


@pytest.mark.parametrize("name", PIQ)
def test_the_fsim_example_agrees_with_piq(name):
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "fsim.py"))
    image = getattr(data, name)()
    scores = [example["fsim"](image, copy) for copy in example["damaged"](image).values()]
    assert scores == pytest.approx(PIQ[name], abs=2e-3)
    assert example["fsim"](image, image) == pytest.approx(1)
