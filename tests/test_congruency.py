import pickle
import warnings

import numpy as np
import pytest
from scipy.special import erf
from skimage import data

from striate import phase_congruency

INSIDE = np.s_[32:-32, 32:-32]


def phasepack_maps(image, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return pytest.importorskip("phasepack").phasecong(image, nscale=4, **options)[:2]


@pytest.mark.parametrize("image", [data.camera()[::2, ::2], data.coins(), data.text()])
def test_correlates_with_phasepack(image):
    found, (edges, corners) = phase_congruency(image), phasepack_maps(image)
    assert np.corrcoef(found.edges[INSIDE].ravel(), edges[INSIDE].ravel())[0, 1] > 0.97
    assert np.corrcoef(found.corners[INSIDE].ravel(), corners[INSIDE].ravel())[0, 1] > 0.97


def test_equals_phasepack_under_its_boundary_with_other_settings():
    image = data.camera()[100:228, 150:342]
    found = phase_congruency(
        image, orientations=5, min_wavelength=4, k=3, cutoff=0.4, gain=6, boundary="periodic"
    )
    edges, _ = phasepack_maps(image, norient=5, minWaveLength=4, k=3, cutOff=0.4, g=6)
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
