"""The feature sets of one image, and the transformer over them."""

import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
import skimage.data
import tifffile
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import zoom
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import striate
from oracles.log_gabor import exact_responses
from striate._core.bank import Plan
from striate.features import Extractor, FeatureTransformer, write_features
from striate.features._memory import room_for

ALL = Extractor(["log_gabor", "gabor", "bif", "bif_columns", "gtt", "congruency", "rgff"])
PHOTO = skimage.data.chelsea()[60:220, 100:290]
GREY = PHOTO @ [0.2126, 0.7152, 0.0722] / 255
MASK = np.hypot(*np.mgrid[-60:100, -80:110]) < 50
WIDE = np.hypot(*np.mgrid[-80:80, -95:95]) < 75
RELIEF = np.float32(500 + 100 * GREY)


def named(extractor, image, **options):
    return pd.Series(extractor(image, **options), extractor.names)


@pytest.mark.parametrize("mask", [None, MASK])
@pytest.mark.parametrize("normalise", [True, False])
def test_log_gabor_against_the_float64_oracle(mask, normalise):
    chosen = np.ones_like(MASK) if mask is None else mask
    energy = np.abs(exact_responses(GREY))[..., chosen] / (GREY[chosen].std() if normalise else 1)
    found = named(Extractor(["log_gabor"], normalise=normalise), PHOTO, mask=mask)
    assert_allclose(found, np.ravel([energy.mean(-1), energy.std(-1)]), rtol=0.01)
    assert found["log_gabor_std_w6_a45"] == pytest.approx(energy[1, 3].std(), rel=0.01)


def test_columns_hold_what_they_name():
    found = named(replace(ALL, flatness=0), PHOTO, mask=MASK)
    expected = {
        "bif_s2_light_line": (striate.basic_image_features(GREY, 2)[MASK] == 5).mean(),
        "bif_s8_dark_blob": (striate.basic_image_features(GREY, 8)[MASK] == 2).mean(),
        "gtt_s4_dark_bar": (striate.gtt.classify(GREY, 4)[MASK] == 3).mean(),
        "congruency_edges_std": striate.phase_congruency(GREY, mask=MASK).edges[MASK].std(),
        "congruency_corners_mean": striate.phase_congruency(GREY, mask=MASK).corners[MASK].mean(),
        "rgff_patterns": len(striate.rgff.decompose(GREY).patterns),
    }
    assert_allclose(found[list(expected)], list(expected.values()), rtol=3e-3)
    assert found.filter(like="bif_s1_").sum() == pytest.approx(1)


@pytest.mark.parametrize("background", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        lambda x: x.astype(np.uint16) * 257,
        lambda x: x.astype(">u2") * 16,
        lambda x: x * np.float32(0.0013),
        lambda x: x * 1e-200,
        lambda x: x * 3e200,
        lambda x: x + 1e9,
    ],
)
def test_exposure_and_depth_do_not_matter(change, background):
    image = np.where(MASK[..., None], PHOTO, 255) if background else PHOTO
    assert_allclose(ALL(change(image)), ALL(image), atol=1e-3)


def largest_change(found, expected):
    """The greatest, over the default sets, of the summed difference over the summed value."""
    sets = [name.partition("_")[0] for name in Extractor().names]
    sums = pd.DataFrame({"change": abs(found - expected), "size": expected}).groupby(sets).sum()
    return (sums["change"] / sums["size"]).max()


@pytest.mark.parametrize("fill", [np.nan, np.inf, -3.4e38, -9999, 0])
def test_a_fill_outside_the_mask_makes_no_edges(fill):
    image = np.where(WIDE, RELIEF, np.float32(fill))
    assert largest_change(Extractor()(image, mask=WIDE), Extractor()(RELIEF, mask=WIDE)) < 0.1


def test_declared_gaps_are_left_out_through_every_interface(tmp_path):
    holed = np.ma.masked_equal(np.where(WIDE, RELIEF, np.float32(-9999)), -9999)
    found = Extractor()(holed)
    assert largest_change(found, Extractor()(RELIEF, mask=WIDE)) < 0.1
    tifffile.imwrite(path := tmp_path / "a.tif", holed.data, extratags=[(42113, "s", 0, "-9999")])
    write_features(path, tmp_path / "t.csv")
    assert_allclose(pd.read_csv(tmp_path / "t.csv")[Extractor().names], [found], rtol=1e-6)
    for images in ([holed], holed[None], [path]):
        assert_array_equal(FeatureTransformer().transform(images), [found])
    flattened = FeatureTransformer(image_shape=holed.shape).transform(holed.reshape(1, -1))
    assert_array_equal(flattened, [found])
    with pytest.raises(ValueError, match="no pixel that has data"):
        Extractor()(holed, mask=~WIDE)


def test_a_stuck_pixel_changes_nothing():
    stuck = RELIEF.copy()
    stuck[5, 5] = 65535
    assert largest_change(Extractor()(stuck), Extractor()(RELIEF)) < 0.01


def test_scale_makes_up_for_resolution():
    extractor = Extractor(wavelengths=[6, 12, 24], sigmas=[2, 4])
    doubled = zoom(GREY, 2, order=5, mode="reflect", grid_mode=True)
    assert_allclose(extractor(doubled, scale=2), extractor(GREY), rtol=0.03, atol=0.005)


@pytest.mark.parametrize("level", [0, 1000])
def test_a_constant_image_is_flat(level):
    found = named(ALL, np.full((32, 32), level))
    assert_array_equal(found, found.index.str.endswith("_flat"))


@pytest.mark.parametrize("shape", [(1, 1), (2, 64), (4, 4), (61, 7)])
def test_tiny_images_give_finite_values(rng, shape):
    assert np.isfinite(Extractor()(rng.random(shape))).all()


@pytest.mark.parametrize(("gigabytes", "together"), [(0.1, 1), (1000, 3)])
def test_large_images_take_turns_when_memory_is_short(monkeypatch, gigabytes, together):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=gigabytes * 1e9))
    inside, all_in = [], threading.Barrier(3)

    def company(index):
        with room_for(24_000_000):
            inside.append(index)
            with suppress(threading.BrokenBarrierError):
                all_in.wait(0.2 if together == 1 else 60)
            count = len(inside)
            inside.remove(index)
        return count

    assert max(striate.batch.imap(company, range(3), threads=3)) == together


@pytest.mark.skipif(
    "asan" in os.environ.get("LD_PRELOAD", ""), reason="it holds on to freed memory"
)
def test_threads_that_evict_each_others_plans_hoard_no_memory():
    bank, plans, used = striate.LogGaborBank()._native(), [], []
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        for maker, destroyer in ((first, second), (second, first)):
            for _ in range(30):
                maker.submit(lambda: plans.append(Plan(bank, 256, 256, 1))).result()
                size = plans[0].bytes
                destroyer.submit(plans.clear).result()
            used.append(psutil.Process().memory_info().rss)
    assert used[1] - used[0] < 10 * size


def test_threads_and_pickling_change_nothing(rng):
    image = rng.random((300, 401))
    copy = pickle.loads(pickle.dumps(Extractor()))
    assert_array_equal(copy(image, threads=3), Extractor()(image, threads=1))


@pytest.mark.parametrize(
    ("settings", "options", "cause"),
    [
        ({"sets": ["sift"]}, {}, "choose from log_gabor"),
        ({"sigmas": [0]}, {}, "positive"),
        ({"sigmas": [2, 2.0]}, {}, "twice"),
        ({"sets": ["gabor", striate.GaborBank([6], 4)]}, {}, "twice.*gabor_mean_w6_a0"),
        ({"flatness": -1}, {}, "flatness"),
        ({"grid": (2, 0)}, {}, "one cell or more"),
        ({"grid": 1000}, {}, "limit is 1,000,000"),
        ({"grid": (161, 1)}, {}, "160 x 190, which is too small for a grid of 161 x 1"),
        ({"sets": [striate.GaborBank([8], stride=4)], "grid": 50}, {}, "smaller than the stride"),
        ({"sets": [striate.KernelBank([[1, -1]])]}, {"scale": 2}, "fixed size"),
        ({}, {"channel_axis": 3}, "channel_axis is 3"),
        ({}, {"image": PHOTO[None], "channel_axis": -1}, "one image"),
        ({}, {"image": PHOTO * [1, np.nan, 1], "channel_axis": -1}, "channel 1: .*NaN"),
        ({}, {"scale": 0.1}, "wavelength"),
        ({}, {"scale": np.nan}, "scale"),
        ({}, {"mask": MASK & False}, "empty"),
        ({}, {"mask": MASK | True}, "full"),
        ({}, {"mask": MASK.T}, "size"),
        ({}, {"image": np.where(MASK, np.nan, GREY)}, "NaN.*row 11"),
    ],
)
def test_errors_name_the_cause(settings, options, cause):
    with pytest.raises(ValueError, match=cause):
        Extractor(**settings)(**{"image": PHOTO, **options})


@estimator_checks.parametrize_with_checks(
    [
        FeatureTransformer(["log_gabor"], wavelengths=[3], orientations=2, image_shape=(1, -1)),
        FeatureTransformer(["bif"], sigmas=[1], image_shape=(1, 1, -1), channel_axis=0),
    ]
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
    ],
)
def test_estimator_checks_on_names(check):
    check("FeatureTransformer", FeatureTransformer(["log_gabor"], image_shape=(1, -1)))


def test_the_transformer_takes_stacks_matrices_and_files(tmp_path, rng):
    stack = rng.random((3, 20, 24))
    expected = [Extractor()(image) for image in stack]
    paths = [str(tmp_path / f"{i}.npy") for i in range(3)]
    for path, image in zip(paths, stack, strict=True):
        np.save(path, image)
    for images in (stack, list(stack), paths, pd.DataFrame({"path": paths}, [7, 8, 9])):
        assert_array_equal(FeatureTransformer(n_jobs=2).fit_transform(images), expected)
    flattened = FeatureTransformer(image_shape=(20, 24)).set_output(transform="pandas")
    table = flattened.fit_transform(stack.reshape(3, -1))
    assert_array_equal(table, expected)
    assert list(table) == Extractor().names
    for one_image in (GREY, PHOTO):
        with pytest.raises(ValueError, match=r"pass one image as \[image\]"):
            FeatureTransformer().fit_transform(one_image)


def test_the_transformer_gives_each_channel_its_columns(tmp_path, rng):
    stack = rng.random((2, 20, 24, 5))
    sets = ["bif", striate.KernelBank([rng.normal(size=(3, 4))])]
    extractor = Extractor(sets, grid=(1, 2))
    expected = [extractor(image, channel_axis=-1).ravel() for image in stack]
    paths = [tmp_path / "a.npy", tmp_path / "b.npy"]
    for path, image in zip(paths, stack, strict=True):
        np.save(path, image)
    for axis, images in ((-1, stack), (0, np.moveaxis(stack, -1, 1)), (0, paths)):
        transformer = clone(FeatureTransformer(sets, grid=(1, 2), channel_axis=axis))
        with pytest.raises(NotFittedError):
            transformer.transform(images)
        fitted = pickle.loads(pickle.dumps(transformer.fit(images)))
        assert_array_equal(fitted.transform(images), expected)
        assert list(fitted.get_feature_names_out()) == extractor.channel_names(5)
    with pytest.raises(ValueError, match="image 0: there are 4 channels"):
        fitted.transform(rng.random((1, 4, 20, 24)))
    with pytest.raises(ValueError, match=r"give 0 for \(n, C, H, W\)"):
        FeatureTransformer(channel_axis=1).fit(np.moveaxis(stack, -1, 1))
    table = FeatureTransformer(["gtt"], channels=list("rgb")).set_output(transform="pandas")
    green = named(Extractor(["gtt"]), PHOTO[..., 1])["gtt_s2_edge"]
    assert table.transform([PHOTO])["gtt_s2_edge_g"][0] == green


def test_a_pipeline_tells_textures_apart():
    textures = (skimage.data.brick(), skimage.data.grass(), skimage.data.gravel())

    def patches(top):
        return [
            t[top : top + 64, x : x + 56 + x // 20] for t in textures for x in range(0, 400, 50)
        ]

    labels = np.repeat([0, 1, 2], 8)
    model = make_pipeline(FeatureTransformer(), LogisticRegression(C=100))
    assert model.fit(patches(50), labels).score(patches(300), labels) >= 0.9
