"""The study of 2-D patches: its sampler, its jet space, and sources whose modes are known."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, map_coordinates

from jet_peers import fit_step, numpy_bifs
from striate import gtt, io, jet
from striate._core import patches as core
from striate.gtt.patches import disk, shapes
from striate.gtt.patches.report import FILES, write_results

SMALL = {"count": 1500, "repeats": 1, "cells": (2, 1, 1)}


@pytest.fixture(scope="module")
def leaves():
    return [gtt.dead_leaves((256, 256), seed=seed) for seed in range(6)]


@pytest.fixture
def jets(rng):
    return rng.normal(size=(6000, 6))


def turned(jets, axes):
    """The jets as seen along other axes (ux, uy, vx, vy), by transforming the tensors."""
    level, gx, gy, mean, axial, diagonal = jets.T
    frames = axes.reshape(-1, 2, 2)
    gradient = np.einsum("nij,jn->in", frames, [gx, gy])
    hessian = [[mean + axial, diagonal], [diagonal, mean - axial]]
    (uu, uv), (_, vv) = np.einsum("nij,jkn,nlk->iln", frames, hessian, frames)
    return np.stack([level, *gradient, (uu + vv) / 2, (uu - vv) / 2, uv], axis=1)


def axes_at(angles, handedness):
    c, s = np.cos(angles), np.sin(angles)
    return np.stack([c, s, -handedness * s, handedness * c], axis=1)


def test_patches_are_bilinear_samples(rng):
    image = rng.random((40, 57), np.float32)
    places = rng.uniform(9.1, (46.9, 29.9), (300, 2))
    axes = axes_at(rng.uniform(0, 7, 300), rng.choice([-1, 1], 300))
    x, y = places.T[..., None] + np.einsum("nij,ik->jnk", axes.reshape(-1, 2, 2), disk.OFFSETS)
    centres = image[*np.rint(places.T[::-1]).astype(int)]
    found = core.read(image, disk.OFFSETS, np.hstack([places, axes]), 2) + centres[:, None]
    np.testing.assert_allclose(found, map_coordinates(image, [y, x], order=1), atol=1e-5)
    for outside in (8.5, 47.5, np.nan):
        with pytest.raises(ValueError, match="not inside"):
            core.read(image, disk.OFFSETS, np.array([[outside, 20, 1, 0, 0, 1]]), 1)


def test_the_filters_are_the_jet_cut_off_at_the_rim(rng):
    image = gaussian_filter(rng.normal(size=(61, 61)), 1)
    image[np.hypot(*np.mgrid[-30:31, -30:31]) > 9] = 0
    s00, s10, s01, s20, s11, s02 = jet(image, 3)[:, 30, 30] * [1, 3, 3, 9, 9, 9]
    found = disk.FILTERS @ disk.as_samples(image[21:40, 21:40])
    expected = [s00, s10, s01, (s20 + s02) / 2, (s20 - s02) / 2, s11]
    np.testing.assert_allclose(found, expected, atol=0.06 * np.abs(expected).max())
    np.testing.assert_allclose(disk.FILTERS.sum(axis=1), [1, 0, 0, 0, 0, 0], atol=1e-15)


def test_a_shape_is_all_that_rotation_reflection_and_contrast_leave(rng, jets):
    shape = shapes.shapes_of(jets)
    axes = axes_at(rng.uniform(0, 7, len(jets)), rng.choice([-1, 1], len(jets)))
    np.testing.assert_allclose(shapes.shapes_of(3 * turned(jets, axes)), shape, atol=1e-9)
    upright = turned(jets, shapes.aligning_axes(jets, shape))[:, 1:]
    upright /= np.linalg.norm(upright, axis=1, keepdims=True)
    np.testing.assert_allclose(upright, shapes.canonical_jets(shape)[:, 1:], atol=1e-9)


def test_cells_are_equal_and_patches_are_turned_nearest_to_their_centres(jets):
    shape = shapes.shapes_of(jets)
    cells = shapes.Cells.fit(shape, (5, 4, 3))
    assert (np.bincount(cells.index(shape)) == 100).all()
    assert (cells.index(cells.centres) == np.arange(60)).all()

    jets, centres = jets[:300], cells.centres[cells.index(shape[:300])]
    targets = shapes.canonical_jets(centres) / np.linalg.norm(jets[:, 1:], axis=1, keepdims=True)
    tried = (axes_at(np.full(300, a), h) for a in np.linspace(0, 6.28, 300) for h in (1, -1))
    best = np.max([(turned(jets, axes) * targets).sum(axis=1) for axes in tried], axis=0)
    ours = (turned(jets, shapes.aligning_axes(jets, centres)) * targets).sum(axis=1)
    assert (best - ours).max() < 1e-3


def test_jets_get_their_basic_image_features(jets):
    level, gx, gy, mean, axial, diagonal = jets.T
    expected = numpy_bifs([level, gx, gy, mean + axial, diagonal, mean - axial], 1)
    assert (shapes.bif_labels(jets) != expected).mean() < 1e-3


@pytest.mark.parametrize("order", [1, 2])
def test_white_noise_gives_the_variance_icons(order):
    study = gtt.ml_patches("gaussian", order, 6000 * order**2, cells=(2, 2, 1))
    errors = study.distance(study.mean, study.variance_icons)
    assert np.sqrt(np.mean(errors**2)) < study.scatter
    # The test can tell: the polynomials with the same jets are much farther off.
    x, y = disk.OFFSETS / disk.SIGMA
    monomials = [x, y, (x * x + y * y) / 2 - 1, (x * x - y * y) / 2, x * y]
    smooth = disk.as_squares(shapes.canonical_jets(study.shapes)[:, 1:] @ monomials)
    assert (study.distance(study.mean, smooth) > 2 * errors).all()


def test_dead_leaves_give_a_straight_step_at_first_order(leaves):
    study = gtt.ml_patches(leaves, 1, 30_000, repeats=1)
    blur, shift, error = fit_step(study.mean[0])
    # The point spread and bilinear interpolation both blur. A first-order jet leaves a shift free.
    assert blur == pytest.approx(np.sqrt(0.8**2 + 1 / 6), abs=0.04 * disk.SIGMA)
    assert abs(shift) < 0.5
    assert error < 0.06
    assert study.straightness[0] > 0.98
    assert 1 <= study.effective_images[0, 0] <= 6


def test_modes_have_their_cells_jets_and_rest_on_their_only_image(leaves):
    study = gtt.ml_patches(leaves[0], count=6000, repeats=1, cells=(3, 2, 2))
    measured = disk.as_samples(study.mean) @ disk.FILTERS.T
    np.testing.assert_allclose(measured, shapes.canonical_jets(study.shapes), atol=1e-9)
    assert study.counts.sum() == 6000
    assert study.counts.max() < 1.4 * study.counts.min()
    assert study.effective_images == pytest.approx(1)
    assert study.fragile.all()


def test_an_image_sampled_in_parts_is_still_one_image(leaves):
    study = gtt.ml_patches(leaves[0], count=51_000, repeats=1, cells=(5, 2, 1))
    assert study.counts.sum() == 51_000
    assert study.effective_images == pytest.approx(1)


def test_only_the_seed_changes_the_result(leaves):
    one = gtt.ml_patches(leaves, **SMALL, threads=1).patches
    np.testing.assert_array_equal(gtt.ml_patches(leaves, **SMALL, threads=3).patches, one)
    with ThreadPoolExecutor(2) as pool:
        np.testing.assert_array_equal(gtt.ml_patches(leaves, **SMALL, executor=pool).patches, one)
    assert not np.array_equal(gtt.ml_patches(leaves, **SMALL, seed=1).patches, one, equal_nan=True)


def test_unusable_images_are_skipped_and_clipped_patches_dropped(leaves, tmp_path):
    io.write_png(tmp_path / "burnt.png", 1.4 * leaves[0])
    with pytest.warns(UserWarning, match=r"(?s)skipped 2 of 3.*is flat.*20 x 20"):
        study = gtt.ml_patches([tmp_path / "burnt.png", np.ones((64, 64)), np.eye(19)], **SMALL)
    assert len(study.images) == 1
    assert 0.1 * study.drawn < study.counts.sum() < 0.9 * study.drawn
    assert np.isfinite(disk.as_samples(study.patches)).all()

    (tmp_path / "empty.png").touch()
    with pytest.raises(ValueError, match=r"empty\.png"):
        gtt.ml_patches(tmp_path, **SMALL)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"order": 3}, "1 or 2"),
        ({"count": 100}, "at least 200"),
        ({"cells": (3, 3)}, "3 positive counts"),
        ({"repeats": 0}, "repeats"),
        ({"source": np.zeros((64, 64))}, "is flat"),
        ({"source": np.pad(np.eye(2), 400)}, "too few patches|is flat"),
    ],
)
def test_refusals_name_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        gtt.ml_patches(**{"source": "gaussian", **SMALL, **arguments})


def test_results_are_written_and_read_back(leaves, tmp_path):
    study = gtt.ml_patches(leaves[:2], **SMALL)
    write_results(study, tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == set(FILES)
    assert "2 of 2 modes rest on few images" in (tmp_path / "patches.md").read_text()
    for copy in (gtt.PatchStudy.load(tmp_path / "patches.npz"), pickle.loads(pickle.dumps(study))):
        np.testing.assert_equal(vars(copy), vars(study))


def test_the_first_format_still_opens():
    study = gtt.PatchStudy.load(Path(__file__).parent / "data/patch-study-1.npz")
    assert (study.order, study.grid, study.drawn) == (2, (2, 1, 1), 1500)
    measured = disk.as_samples(study.mean) @ disk.FILTERS.T
    np.testing.assert_allclose(measured, shapes.canonical_jets(study.shapes), atol=1e-9)
