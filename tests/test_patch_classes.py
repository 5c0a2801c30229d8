"""Classes from the 2-D modes: how they are found, tested and applied."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter
from sklearn.metrics import adjusted_rand_score

from oracles.noise import gaussian_noise
from striate import gtt, jet
from striate._core import patches as core
from striate.gtt._model.likeness import form_distances
from striate.gtt._sampling import disk
from striate.gtt._sampling.jet_shapes import canonical_jets
from test_ml_patches import shapes_of

QUICK = {"count": 12_000, "repeats": 1, "cells": (4, 3, 2), "resamples": 0}
SHAPE_TABLE = core.SHAPE_TABLE
X, Y = disk.OFFSETS / disk.SIGMA


@pytest.fixture(scope="module")
def study():
    leaves = [gtt.dead_leaves((200, 200), seed=seed) for seed in range(6)]
    return gtt.ml_patches(leaves, **{**QUICK, "resamples": 4})


@pytest.fixture(scope="module")
def model(study):
    return gtt.fit_patch_classes(study)


def test_forms_are_alike_whatever_their_pose():
    turned = np.cos(0.8) * X + np.sin(0.8) * Y
    forms = [np.tanh(X), 5 + 3 * np.tanh(turned - 1), np.exp(-(X**2)), np.exp(-((Y - 0.5) ** 2))]
    distances = form_distances(disk.as_squares([*forms, -forms[2]]))
    assert max(distances[0, 1], distances[2, 3]) < 0.1
    assert min(distances[0, 2], distances[2, 4]) > 0.3


def test_dead_leaves_depart_from_the_null_and_noise_does_not(study, rng):
    assert gtt.class_evidence(study).beats_null
    noise = [gaussian_noise("1/f^1.5", 200, rng) for _ in range(6)]
    evidence = gtt.class_evidence(gtt.ml_patches(noise, **QUICK))
    assert not evidence.beats_null and not evidence.supported


def test_sharp_classes_are_found_where_they_are_planted(study, rng):
    axes = np.linspace(-1, 1, 6), np.linspace(0.2, 1.4, 4), np.linspace(0.3, 1.2, 3)
    shapes = np.reshape(np.meshgrid(*axes, indexing="ij"), (3, -1)).T
    polarity, bend, _ = np.indices((6, 4, 3)).reshape(3, -1)
    planted = polarity // 2 * 2 + bend // 2
    bar, spot = np.exp(-(X**2)), np.exp(-(X**2) - Y**2)
    forms = np.array([bar, spot, np.tanh(3 * X), np.tanh(3 * X * Y), -bar, -spot])
    forms -= forms @ disk.FILTERS[:1].T
    patches = disk.as_squares(forms[planted] + rng.normal(0, 0.02, (1, 72, 253)))
    counts, shares = np.ones((1, 72), int), np.eye(7)[1 + planted]
    changes = {"patches": patches, "resampled": patches, "counts": counts, "bif_shares": shares}
    sharp = replace(study, grid=(6, 4, 3), shapes=shapes, **changes)
    model = gtt.fit_patch_classes(sharp)
    assert adjusted_rand_score(model.labels, planted) == model.bif_agreement == model.stability == 1
    assert gtt.class_evidence(sharp).supported


def test_the_agreement_with_basic_image_features_is_the_adjusted_rand_index(model):
    counts = np.rint(model.bif_shares * 20_000).astype(int)
    first, second = np.repeat(np.indices(counts.shape).reshape(2, -1), counts.ravel(), axis=1)
    assert model.bif_agreement == pytest.approx(adjusted_rand_score(first, second), abs=2e-3)


def test_modes_have_intervals_and_no_image_has_over_twice_its_share(study):
    assert (disk.as_samples(study.margin) > 0).all() and study.effective_images.min() > 2.99


@pytest.mark.parametrize("flatness", [0, 0.01])
def test_a_pixel_takes_the_class_of_the_nearest_cell(model, rng, flatness):
    image = 1 + gaussian_filter(rng.normal(size=(90, 131)), 2) / 3
    level, gx, gy, xx, xy, yy = (jet(image, 2).reshape(6, -1).T * [1, 2, 2, 4, 4, 4]).T
    jets = np.stack([level, gx, gy, (xx + yy) / 2, (xx - yy) / 2, xy], axis=1)
    nearest = (canonical_jets(shapes_of(jets)) @ canonical_jets(model.shapes).T).argmax(axis=1)
    flat = np.linalg.norm(jets[:, 1:], axis=1) <= flatness * level
    labels = gtt.classify(image, 2, model, flatness=flatness).ravel()
    assert np.mean((labels == 0) != flat) < 1e-3
    polarity, bend, twist = shapes_of(jets).T
    fractions = (1 + np.sin(polarity)) / 2, 1 / (1 + 1 / np.tan(bend)), np.sin(twist) ** 2
    boxes = (np.transpose(fractions) * SHAPE_TABLE).astype(int).clip(0, np.add(SHAPE_TABLE, -1))
    looked_up = model.table.reshape(SHAPE_TABLE)[*boxes.T]
    assert np.mean(labels[~flat] != looked_up[~flat]) < 1e-3
    assert np.mean(looked_up == model.labels[nearest]) > 0.9  # Some boxes straddle a border.


def test_labels_ignore_turns_and_units(model, rng):
    image = gaussian_filter(rng.normal(size=(60, 60)), 1.5)
    labels = gtt.classify(image, 2, model)
    assert np.mean(np.rot90(labels) != gtt.classify(1e-25 * np.rot90(image), 2, model)) < 1e-3
    assert not gtt.classify(np.full((2, 20, 20), 7.0), 2, model).any()


def test_the_report_has_the_verdict_and_the_model(study, model, tmp_path):
    written = gtt.write_report(study, tmp_path)
    assert {path.name for path in tmp_path.glob("[!.]*")} == set(gtt.report_files(patches=True))
    assert gtt.class_evidence(study).verdict in (tmp_path / "patches.md").read_text("utf-8")[:400]
    np.testing.assert_array_equal(
        gtt.PatchModel.load(tmp_path / "patch-model.npz").table, model.table
    )
    legend = gtt.plot_classes(np.eye(3, dtype=int), written).axes[0].get_legend()
    assert len(legend.get_texts()) == 7


@pytest.mark.parametrize("classes", [1, 25])
def test_impossible_numbers_of_classes_are_refused(study, classes):
    with pytest.raises(ValueError, match="from 2 to 24"):
        gtt.fit_patch_classes(study, classes)
