"""Each feature set against an outside reference: by cell, by channel and with any bank."""

import cv2
import numpy as np
import pandas as pd
import pytest
import skimage.data
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import convolve
from skimage.filters import gabor

import features_peer
import striate
from oracles.jets import numpy_bifs, scipy_jet, searched_classes
from oracles.log_gabor import exact_responses
from striate import GaborBank, KernelBank, LogGaborBank
from striate.features import Extractor, _extractor

PHOTO = skimage.data.chelsea()[80:141, 130:205]
GREY = PHOTO @ [0.2126, 0.7152, 0.0722] / 255
MASK = np.hypot(*np.mgrid[-22:39, -25:50]) < 24  # it misses the cells on the right
CELLS = [
    np.s_[y0:y1, x0:x1]
    for y0, y1 in ((0, 30), (30, 61))
    for x0, x1 in ((0, 18), (18, 37), (37, 56), (56, 75))
]
EVERYWHERE = np.ones_like(MASK)


def by_cell(maps, mask, statistics=(np.mean, np.std)):
    """The statistics of (n, H, W) maps in a 2 x 4 grid, in the order of the extractor's columns."""
    parts = [np.reshape(maps, (-1, *mask.shape))[:, *cell][:, mask[cell]] for cell in CELLS]
    parts = [part if part.size else np.full((len(part), 1), np.nan) for part in parts]
    return np.ravel([[statistic(part, axis=1) for statistic in statistics] for part in parts])


def in_cells(sets, mask, **settings):
    return Extractor(sets, grid=(2, 4), **settings)(GREY, mask=None if mask.all() else mask)


@pytest.mark.parametrize("mask", [EVERYWHERE, MASK])
def test_energy_by_cell(mask):
    expected = by_cell(np.abs(exact_responses(GREY)) / GREY[mask].std(), mask)
    assert_allclose(in_cells("log_gabor", mask), expected, atol=2e-5)
    assert np.isnan(expected).any() == (mask is MASK)


@pytest.mark.parametrize("mask", [EVERYWHERE, MASK])
def test_labels_by_cell_with_flatness_from_the_contrast(mask):
    bifs, classes = [], []
    for sigma in (1, 3):
        jet = scipy_jet(GREY, sigma)
        jet[0] = GREY[mask].std()  # what the oracles multiply the flatness by
        bifs += [numpy_bifs(jet, sigma, 0.1) == label for label in range(7)]
        found = searched_classes(jet, sigma, flatness=0.1, directions=180)
        classes += [found == label for label in range(4)]
    assert bifs[0].any() and classes[0].any()
    for name, labels, pixels in (("bif", bifs, 1), ("gtt", classes, 4)):
        shares = in_cells(name, mask, sigmas=[1, 3], flatness=0.1)
        counts = np.repeat(by_cell(mask, mask, [np.sum]), len(labels))
        assert_allclose(shares * counts, by_cell(labels, mask, [np.sum]), atol=pixels + 1e-6)


@pytest.mark.parametrize("sets", [["bif_columns"], ["bif_columns", "bif", "gtt"]])
def test_bif_columns_by_cell(sets):
    labels = [striate.basic_image_features(GREY, sigma) - 1 for sigma in (1, 2, 4, 8)]
    bins = np.ravel_multi_index(labels, (6,) * 4)
    expected = by_cell(bins == np.arange(1296)[:, None, None], MASK, [np.mean])
    assert_allclose(in_cells(sets, MASK, sigmas=[3, 1, 4])[: expected.size], expected)
    extractor = Extractor(sets)
    shares = pd.Series(extractor(GREY), extractor.names)
    assert_allclose(shares[:1296], striate.bif.bif_columns(GREY) / GREY.size)
    named = np.mean(bins == np.ravel_multi_index((3, 3, 0, 0), (6,) * 4))
    assert shares["bif_columns_s1_dark_line_dark_line_slope_slope"] == named > 0


@pytest.mark.parametrize("mask", [EVERYWHERE, MASK])
def test_congruency_by_cell(mask):
    found = striate.phase_congruency(GREY, mask=None if mask.all() else mask)
    moments = [by_cell(each, mask).reshape(-1, 2) for each in (found.edges, found.corners)]
    assert_allclose(in_cells("congruency", mask), np.hstack(moments).ravel(), atol=1e-4)


def test_any_size_gives_the_same_columns_and_names_say_which_cell(rng):
    extractor = Extractor(["log_gabor", "gtt", "rgff"], grid=(3, 2))
    for shape in ((33, 40), (50, 37)):
        image = np.zeros(shape)
        image[-8:, :12] = rng.normal(size=(8, 12))
        energies = pd.Series(extractor(image), extractor.names).filter(like="mean_w3_a30")
        assert energies.idxmax() == "log_gabor_mean_w3_a30_y2_x0"
    assert len(extractor.names) == 6 * (120 + 16) + 6


def test_gabor_columns_are_those_of_scikit_image():
    scores = (GREY - GREY[MASK].mean()) / GREY[MASK].std()
    energy = np.hypot(*gabor(scores, 1 / 4, np.pi / 3, bandwidth=1, n_stds=7))[MASK]
    own = GaborBank([4], [0.2, np.pi / 3])
    for extractor in (Extractor("gabor", [4, 8], 3), Extractor([own])):
        found = pd.Series(extractor(GREY, mask=MASK), extractor.names).filter(like="_w4_a60")
        assert list(found.index) == ["gabor_mean_w4_a60", "gabor_std_w4_a60"]
        assert_allclose(found, [energy.mean(), energy.std()], rtol=1e-3)
    assert_allclose(Extractor([own])(GREY, scale=2), Extractor([GaborBank([8], own.angles)])(GREY))


@pytest.mark.parametrize("normalise", [True, False])
def test_kernels_against_scipy(rng, normalise):
    kernels = [cv2.getGaborKernel((9, 9), 2, 1, 5, 0.5), np.ones((3, 4)), 1j * rng.random((2, 5))]
    image = (GREY - GREY[MASK].mean()) / GREY[MASK].std() if normalise else GREY
    expected = by_cell([abs(convolve(image, kernel)) for kernel in kernels], MASK)
    found = in_cells([KernelBank(kernels)], MASK, normalise=normalise)
    assert_allclose(found, expected, atol=1e-4 * np.nanmax(expected))
    assert Extractor([KernelBank(kernels)]).names[2:4] == ["kernel_mean_k2", "kernel_std_k0"]


def test_a_stride_pools_the_outputs_that_lie_in_each_cell():
    kept = np.zeros_like(MASK)
    kept[::4, ::4] = True
    expected = by_cell(LogGaborBank([12]).energy(GREY), kept & MASK)
    found = in_cells([LogGaborBank([12], stride=4)], MASK, normalise=False)
    assert_allclose(found, expected, atol=1e-5)


def test_sets_share_a_transform_unless_their_boundaries_differ(monkeypatch):
    made, make = [], _extractor.SharedSpectrum
    monkeypatch.setattr(
        _extractor, "SharedSpectrum", lambda image: made.append(make(image)) or made[-1]
    )
    sets = ["log_gabor", GaborBank([5], boundary="periodic"), "bif", "congruency", "gtt", "gabor"]
    together = Extractor(sets)(GREY)
    assert [spectrum.transforms for spectrum in made] == [2]
    assert_array_equal(together, np.concatenate([Extractor([one])(GREY) for one in sets]))


@pytest.mark.parametrize(("count", "width"), [(1, 75), (3, 75), (4, 75), (5, 3)])
def test_each_channel_is_measured_alone_whatever_its_gain(count, width):
    planes = np.array([np.roll(GREY, 7 * i, 0)[:, :width] for i in range(count)])
    extractor = Extractor()
    expected = [extractor(plane) for plane in planes]
    exposed = planes * 10.0 ** np.arange(count)[:, None, None] + 5
    for axis in (0, 1, -1):
        found = extractor(np.moveaxis(exposed, 0, axis), channel_axis=axis)
        assert_allclose(found, expected, atol=1e-3)


def test_no_default_column_is_constant_over_real_textures():
    textures = (skimage.data.brick(), skimage.data.grass(), skimage.data.gravel())
    extractor = Extractor()
    for texture in textures:
        rows = [extractor(texture[i : i + 128, i : i + 128]) for i in (0, 128, 256, 384)]
        assert pd.DataFrame(rows, columns=extractor.names).nunique().min() > 1


@pytest.mark.parametrize("library", ["opencv", "ducc"])
def test_the_benchmarks_peer_gives_the_same_features(library):
    pytest.importorskip({"opencv": "cv2", "ducc": "ducc0"}[library])
    image, extractor = skimage.data.camera()[50:410, 40:460], Extractor()
    differences = np.abs(features_peer.features(image, library) / extractor(image) - 1)
    by_set = pd.Series(differences).groupby([name[:3] for name in extractor.names])
    assert by_set.median().max() < 0.01
    assert differences[120:].max() < 0.02
    assert differences.max() < 0.2  # the longest wavelengths reach past the peer's margin
