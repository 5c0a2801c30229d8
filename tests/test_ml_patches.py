"""The study of 2-D patches: its sampler, its jet space, and sources whose modes are known."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter, map_coordinates

from oracles.jets import fit_step, numpy_bifs
from striate import gtt, io, jet
from striate._core import patches as core
from striate.gtt._sampling import disk
from striate.gtt._sampling import jet_shapes as shapes

SMALL = {"count": 1500, "repeats": 1, "cells": (2, 1, 1), "resamples": 0}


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


def shapes_of(jets):
    """Polarity, bend and twist, from the eigenvectors of the Hessian."""
    _, gx, gy, mean, axial, diagonal = jets.T
    values, vectors = np.linalg.eigh(np.transpose([[axial, diagonal], [diagonal, -axial]]))
    slope, bent = np.hypot(gx, gy), values[:, 1]
    twist = np.arccos(np.abs(gx * vectors[:, 0, 1] + gy * vectors[:, 1, 1]).clip(0, slope) / slope)
    return np.stack([np.arctan2(mean, np.hypot(slope, bent)), np.arctan2(bent, slope), twist], 1)


def read(image, frames):
    offsets = np.einsum("nij,ik->jnk", frames[:, 2:].reshape(-1, 2, 2), disk.OFFSETS)
    x, y = frames[:, :2].T[..., None] + offsets
    return map_coordinates(image.astype(float), [y, x], order=1)


@pytest.fixture
def drawn(rng):
    """An image, cells, and patches with their frames and cells, all samples kept."""
    image = gaussian_filter(rng.random((60, 77), np.float32), 1)
    basis = (*disk.basis(2)[:2], np.eye(253, dtype=np.float32), 2)
    cells = core.fit_cells(core.sample_jets([image], basis, 6000, 0, 2)[0], (5, 4, 3), 2)
    patches, frames, starts = core.sample([image], basis, cells, 600, 1, 2)
    return image, cells, patches, frames, np.repeat(range(60), np.diff(starts))


def test_patches_are_bilinear_samples_in_canonical_form(drawn):
    image, _, patches, frames, _ = drawn
    samples = read(image, frames)
    measured = samples @ disk.FILTERS.T
    found = patches * np.linalg.norm(measured[:, 1:], axis=1)[:, None] + measured[:, :1]
    np.testing.assert_allclose(found, samples, atol=1e-5)
    np.testing.assert_allclose(np.ptp(frames[:, :2], axis=0), [57.8, 40.8], atol=1)


def test_levels_are_sampled_by_the_room_that_they_have(rng):
    levels = [rng.random(shape, np.float32) for shape in [(100, 100), (50, 50), (19, 90)]]
    frames = core.sample(levels, disk.basis(1), None, 1000, 0, 1)[1]
    coarser = np.hypot(frames[:, 2], frames[:, 3]).round() == 2
    assert coarser.mean() == pytest.approx(30.8**2 / (30.8**2 + 80.8**2), abs=1e-3)
    with pytest.raises(ValueError, match="each side needs 20"):
        core.sample(levels[2:], disk.basis(1), None, 1000, 0, 1)


def test_the_filters_are_the_jet_cut_off_at_the_rim(rng):
    image = gaussian_filter(rng.normal(size=(61, 61)), 1)
    image[np.hypot(*np.mgrid[-30:31, -30:31]) > 9] = 0
    s00, s10, s01, s20, s11, s02 = jet(image, 3)[:, 30, 30] * [1, 3, 3, 9, 9, 9]
    found = disk.FILTERS @ disk.as_samples(image[21:40, 21:40])
    expected = [s00, s10, s01, (s20 + s02) / 2, (s20 - s02) / 2, s11]
    np.testing.assert_allclose(found, expected, atol=0.06 * np.abs(expected).max())
    np.testing.assert_allclose(disk.FILTERS.sum(axis=1), [1, 0, 0, 0, 0, 0], atol=1e-15)


def test_a_shape_is_all_that_rotation_reflection_and_contrast_leave(rng, jets):
    def own_shapes(some):
        cells = (core.fit_cells(np.float32([one]), (1, 1, 1), 1) for one in some[:300])
        return np.concatenate([centres for *_, centres in cells])

    axes = axes_at(rng.uniform(0, 7, len(jets)), rng.choice([-1, 1], len(jets)))
    shape = shapes_of(jets)
    for seen in jets, 3 * turned(jets, axes):
        np.testing.assert_allclose(own_shapes(seen), shape[:300], atol=1e-5)
    np.testing.assert_allclose(shapes_of(shapes.canonical_jets(shape)), shape, atol=1e-9)


def test_cells_are_equal_boxes_about_their_medians(jets):
    cells = core.fit_cells(np.float32(jets), (5, 4, 3), 2)
    homes, centres = core.classify(np.float32(jets), cells, 2)[0], np.array(cells[2])
    assert (np.bincount(homes) == 100).all()
    assert (
        core.classify(np.float32(shapes.canonical_jets(centres)), cells, 1)[0] == range(60)
    ).all()
    shape = shapes_of(jets)
    medians = [np.sort(shape[homes == cell], axis=0)[50] for cell in range(60)]
    np.testing.assert_allclose(centres, medians, atol=1e-5)
    assert (np.diff(homes[shape[:, 0].argsort()] // 12) >= 0).all()


def test_patches_are_turned_nearest_to_their_cells_centres(drawn):
    image, cells, _, frames, homes = drawn
    jets = read(image, np.c_[frames[:, :2], np.tile([1, 0, 0, 1], (600, 1))]) @ disk.FILTERS.T
    assert (core.classify(np.float32(jets), cells, 1)[0] == homes).all()
    targets = shapes.canonical_jets(np.array(cells[2])[homes])
    targets /= np.linalg.norm(jets[:, 1:], axis=1, keepdims=True)
    tried = (axes_at(np.full(600, a), h) for a in np.linspace(0, 6.28, 300) for h in (1, -1))
    best = np.max([(turned(jets, axes) * targets).sum(axis=1) for axes in tried], axis=0)
    ours = (turned(jets, frames[:, 2:]) * targets).sum(axis=1)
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


def test_dead_leaves_give_a_straight_step_at_first_order():
    # Large leaves, since a small one's edge is not straight across a patch.
    leaves = [gtt.dead_leaves((256, 256), radii=(80, 300), seed=seed) for seed in range(6)]
    study = gtt.ml_patches(leaves, 1, 30_000, repeats=1, resamples=0)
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
        ({"cells": (3, 3, 0)}, "3 positive counts"),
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
    gtt.write_report(study, tmp_path)
    assert {path.name for path in tmp_path.glob("[!.]*")} == {
        "patches.npz",
        "patches.md",
        "atlas.png",
        "atlas.pdf",
    }
    assert "2 of 2 modes rest on few images" in (tmp_path / "patches.md").read_text()
    for copy in (gtt.PatchStudy.load(tmp_path / "patches.npz"), pickle.loads(pickle.dumps(study))):
        np.testing.assert_equal(vars(copy), vars(study))


def test_the_first_format_still_opens():
    study = gtt.PatchStudy.load(Path(__file__).parent / "data/patch-study-1.npz")
    assert (study.order, study.grid, study.drawn) == (2, (2, 1, 1), 1500)
    assert study.method == "published" and np.isnan(study.margin).all()
    measured = disk.as_samples(study.mean) @ disk.FILTERS.T
    np.testing.assert_allclose(measured, shapes.canonical_jets(study.shapes), atol=1e-9)
