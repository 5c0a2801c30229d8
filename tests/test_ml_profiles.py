import multiprocessing
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import skimage.data
from scipy.stats import kstest

from camera import save_jpeg
from dask_cluster import cluster  # noqa: F401
from oracles.noise import gaussian_noise
from oracles.profile_study import MEASURES, canonical
from striate import batch, gtt, io
from striate.gtt._modes.resampling import margin, random_halves
from striate.gtt._sampling.profiles import Request, draw_profiles
from striate.gtt._sampling.settings import black_space
from striate.gtt._sampling.sources import Picture
from striate.gtt.geometry import FILTERS, POSITIONS, SIGMA, canonical_jet

SMALL = {"count": 20_000, "repeats": 1, "resamples": 0}


@pytest.fixture(scope="module")
def leaves():
    return [gtt.dead_leaves((256, 256), radii=(8, 100), seed=seed) for seed in range(6)]


@pytest.fixture(scope="module")
def study(leaves):
    return gtt.ml_profiles(leaves, count=100_000, repeats=2, resamples=4)


def rms_distance(first, second):
    return np.sqrt(np.mean(gtt.apodized_distance(first, second) ** 2))


def draw(study, image, count=20_000, threads=1, levels="all", **changes):
    settings = replace(study.settings, levels=levels, **changes)
    return draw_profiles(Request(Picture("image", image), count, (0, 0), settings, threads))


def test_sampled_profiles_match_numpy_at_their_places(study, rng):
    image = rng.random((150, 333)).cumsum(axis=1)
    drawn = draw(study, image, levels="finest")
    x, y, dx, dy = drawn.places.astype(float).T[..., None]
    columns, rows = x + dx * POSITIONS, y + dy * POSITIONS
    assert min(rows.min(), columns.min()) > -0.501
    assert rows.max() < 149.501 and columns.max() < 332.501
    clear = (np.abs(np.hstack([rows, columns]) % 1 - 0.5) > 1e-3).all(axis=1)
    profiles = image[np.rint(rows[clear]).astype(int), np.rint(columns[clear]).astype(int)]
    jets = profiles @ MEASURES[1:].T / np.ptp(image)
    np.testing.assert_allclose(drawn.jets[clear], jets, atol=1e-7)

    expected, bins = canonical(profiles)
    assert np.mean(np.repeat(np.arange(33), np.diff(drawn.starts))[clear] == bins) > 0.999
    # The two bases differ by a rotation, which leaves dot products alone.
    found = drawn.coordinates[clear][::50].astype(float)
    scale = np.outer(*[np.linalg.norm(found, axis=1)] * 2)
    gap = (found @ found.T - expected[::50] @ expected[::50].T) / scale
    assert np.abs(gap).max() < 1e-3


def test_lines_are_uniform_and_levels_go_by_area(study, rng):
    x, y, dx, dy = draw(study, rng.random((256, 512))).places.T
    size = np.hypot(dx, dy).round()
    np.testing.assert_allclose(
        [np.mean(size == s) for s in (1, 2, 4)], np.array([16, 4, 1]) / 21, atol=1e-3
    )
    assert kstest(np.arctan2(dy, dx) % np.pi / np.pi, "uniform").pvalue > 0.001
    for centre, step, side in ((x, dx, 512), (y, dy, 256)):
        room = 31.5 * np.abs(step)
        assert (
            kstest(((centre + 0.5 - room) / (side - 2 * room))[size == 1], "uniform").pvalue > 0.001
        )
    assert np.hypot(*draw(study, rng.random((256, 512)), levels="coarser").places.T[2:]).min() > 1.9


def test_subsets_split_at_the_median(study, rng):
    image = np.linspace(0, 1, 1000) + rng.normal(0, 1e-3, (100, 1000))
    assert draw(study, image, subset="dark").places[:, 0].max() < 510
    assert draw(study, image, subset="light").places[:, 0].min() > 490
    median = np.median(np.hypot(*draw(study, image).jets.T))
    assert np.hypot(*draw(study, image, subset="flattish").jets.T).max() < 1.02 * median
    both = draw(study, image, subset="light steep")
    assert both.starts[-1] == 20_000 and both.drawn == 80_000
    assert np.hypot(*both.jets.T).min() > 0.98 * median and both.places[:, 0].min() > 490


def test_flat_profiles_are_dropped_and_counted(study):
    drawn = draw(study, np.tile(np.arange(600) > 300, (100, 1)).astype(float), levels="finest")
    assert drawn.flat + drawn.starts[-1] == drawn.drawn
    assert np.abs(drawn.places[: drawn.starts[-1], 0] - 300.5).max() < 32


def test_modes_have_the_canonical_jet(study):
    np.testing.assert_allclose(
        study.phases, (np.arange(33) + 0.5) * np.pi / 33 - np.pi / 2, atol=1e-15
    )
    assert study.profiles.shape == (2, 33, 64) and study.effective_images.shape == (2, 33)
    for profiles in (*study.profiles, *study.resampled):
        np.testing.assert_allclose(profiles @ FILTERS.T, canonical_jet(study.phases), atol=1e-12)
    assert not np.array_equal(*study.profiles)
    assert study.counts.sum() + study.clipped + study.flat == study.drawn == 200_000


def test_black_coordinates_measure_apodized_distance(rng):
    space = black_space(2)
    coordinates = rng.normal(size=61)
    profile = space.restore(coordinates, [0, 0, 0])
    assert profile**2 @ gtt.geometry.APERTURE == pytest.approx(coordinates @ coordinates)
    np.testing.assert_allclose((profile + FILTERS[2]) @ space.projection, coordinates, atol=1e-12)


# One repeat of a tenth of the default count. bench/texton_results.py runs the full size.
@pytest.mark.parametrize(
    ("source", "norm", "limit"), [("gaussian", "variance", 0.4), ("brownian", "roughness", 0.08)]
)
def test_noise_gives_the_icons_of_theory(source, norm, limit):
    study = gtt.ml_profiles(source, count=330_000, repeats=1)
    distances = {name: rms_distance(study.mean, gtt.icon(study.phases, name)) for name in gtt.NORMS}
    assert distances[norm] < limit
    assert min(distances, key=distances.get) == norm


@pytest.mark.parametrize("blur", [0, 1.4])
def test_dead_leaves_give_back_their_blur(leaves, blur):
    model = gtt.fit_templates(gtt.ml_profiles(leaves, 300_000, 1, blur=blur, resamples=0))
    assert model.edge_blur == pytest.approx(np.hypot(0.8, blur) / SIGMA, abs=0.04)


def test_overexposed_jpegs_give_back_their_blur(tmp_path):
    for seed in range(4):
        scene = gtt.dead_leaves((384, 384), point_spread=1.3, seed=seed)
        save_jpeg(tmp_path / f"é {seed}.JPG", 1.25 * scene, quality=75)
    study = gtt.ml_profiles(tmp_path, 400_000, 1, point_spread=1.3, resamples=0)
    assert 0.1 < study.clipped / study.drawn < 0.8
    assert gtt.fit_templates(study).edge_blur == pytest.approx(1.3 / SIGMA, abs=0.04)


def test_first_order_gives_a_step(leaves):
    study = gtt.ml_profiles(leaves, 50_000, 1, order=1, resamples=6)
    assert study.profiles.shape == (1, 1, 64)
    blur, reach = gtt.step_blur(study)
    assert blur == pytest.approx(0.8 / SIGMA, abs=0.04) and 0 < reach < 0.1


def test_negation_exchanges_the_bars(leaves):
    plain, negated = (gtt.ml_profiles(leaves, negate=flag, **SMALL) for flag in (False, True))
    assert np.abs(negated.counts[0, ::-1] - plain.counts[0]).max() <= 2
    assert np.median(gtt.apodized_distance(-negated.mean[::-1, ::-1], plain.mean)) < 0.02


def test_one_photograph_that_makes_the_mode_is_exposed(leaves, rng):
    rough = [
        rng.normal(size=(256, 256)).cumsum(axis=0).cumsum(axis=1) + 30 * rng.normal(size=(256, 256))
        for _ in range(5)
    ]
    study = gtt.ml_profiles([*rough, leaves[0]], 300_000, 1, method="published", resamples=8)
    assert study.effective_images[0, 12] < 1.1 and study.leading_images[0, 12] == 5
    assert study.fragile[12]
    low, high = gtt.fit_templates(study).intervals["edge_blur"]
    assert high - low > 0.3


def test_no_photograph_decides_a_robust_mode(leaves, rng):
    rough = [gaussian_noise("1/f", 128, rng) for _ in range(39)]
    options = {"count": 200_000, "repeats": 1, "resamples": 0}
    plain, spiked = (gtt.ml_profiles(rough + extra, **options) for extra in ([], leaves[:1]))
    pooled = gtt.ml_profiles(rough + leaves[:1], method="published", **options)
    assert np.median(pooled.leading_shares) > 0.9
    assert spiked.leading_shares.max() < 1 / 16 + 1e-4 and spiked.effective_images.min() > 15.9
    assert rms_distance(spiked.mean, plain.mean) < rms_distance(pooled.mean, plain.mean) / 2


def test_no_place_in_one_photograph_decides_a_robust_mode(rng):
    image = gaussian_noise("1/f", 512, rng)
    image = image / image.std()
    image[:64, :64] = 20 * (np.arange(64) > 31)
    options = {"count": 40_000, "repeats": 1, "order": 1, "levels": "finest"}
    assert gtt.step_blur(gtt.ml_profiles([image], method="published", **options))[0] < 0.2
    assert gtt.step_blur(gtt.ml_profiles([image], **options))[0] > 0.4


def test_reducing_an_image_makes_its_sky_a_ramp(rng):
    images = [gtt.dead_leaves((512, 512), noise=0, seed=seed) for seed in range(2)]
    for image in images:
        image[:256] = 0.4 + np.arange(256)[:, None] / 600
        image += rng.normal(0, 0.01, image.shape)
    options = {"count": 30_000, "repeats": 1, "order": 1}
    assert gtt.step_blur(gtt.ml_profiles(images, levels="coarser", **options))[0] > 1.5
    assert gtt.step_blur(gtt.ml_profiles(images, **options))[0] < 0.2


def test_the_sampler_gives_canonical_profiles_from_their_places(leaves):
    sample = gtt.sample_profiles(leaves[:2], 3000, seed=4)
    assert sample.profiles.shape == (3000, 64) and set(sample.origins[:50]) == {0, 1}
    np.testing.assert_allclose(sample.profiles @ FILTERS.T, canonical_jet(sample.phases), atol=1e-4)
    x, y, dx, dy = sample.places.astype(float).T[..., None]
    columns, rows = (
        np.rint(c + d * POSITIONS).astype(int).clip(0, 255) for c, d in ((x, dx), (y, dy))
    )
    there = np.array(leaves[:2], float)[sample.origins[:, None], rows, columns]
    there = (there - there @ FILTERS[:1].T) / np.hypot(*MEASURES[1:] @ there.T)[:, None]
    assert np.percentile(gtt.apodized_distance(there, sample.profiles), 95) < 1e-3
    assert (gtt.sample_profiles("brownian", 10).origins == -1).all()


@pytest.mark.parametrize("negate", [False, True])
def test_log_intensity_is_the_study_of_the_logarithm(leaves, negate):
    image = leaves[0].astype(float)
    logged = gtt.sample_profiles([50 * image], 2000, log=True, negate=negate)
    expected = gtt.sample_profiles([np.log(image)], 2000, negate=negate)
    # Sorted, since rounding may move a profile to the next bin.
    np.testing.assert_allclose(np.sort(logged.phases), np.sort(expected.phases), atol=2e-3)
    image[:, :128] = -image[:, :128]
    assert gtt.sample_profiles([image], 2000, log=True).places[:, 0].min() > 127


def test_like_images_share_the_mode(study):
    assert np.median(study.effective_images) > 2
    low, high = gtt.fit_templates(study).intervals["edge_blur"]
    assert 0 < high - low < 0.1


@pytest.mark.parametrize("images", [4, 9, 40])
def test_intervals_from_halves_cover_a_mean(rng, images):
    covered = []
    for seed in range(50):
        values = rng.normal(size=(images, 200))
        halves = [values[half].mean(axis=0) for half in random_halves(images, 8, seed)]
        estimate = values.mean(axis=0)
        covered.append(np.abs(estimate) < margin(estimate, halves, images))
    assert 0.94 < np.mean(covered) < 0.98


def test_examples_lie_where_they_say(leaves):
    study = gtt.ml_profiles(leaves, levels="finest", **SMALL)
    for example in study.examples:
        columns, rows = np.rint(example.place[:2, None] + example.place[2:, None] * POSITIONS)
        there = leaves[example.image][rows.astype(int), columns.astype(int)]
        assert np.corrcoef(there, example.profile)[0, 1] > 0.9999
    assert [example.bin for example in study.examples] == [0, 16, 32]


def test_van_hateren_images_have_the_three_classes(data):
    study = gtt.ml_profiles(data / "vanhateren", repeats=1, resamples=0)
    model = gtt.fit_templates(study)
    assert gtt.class_evidence(study).supported and np.median(study.effective_images) > 8
    np.testing.assert_allclose(model.transitions, (-0.97, 0.85), atol=0.3)
    assert model.weights[[0, 16, 32]].argmax(axis=1).tolist() == [0, 1, 2]


def assert_equal_studies(first, second):
    for field in ("profiles", "resampled", "effective_images", "counts", "jets"):
        np.testing.assert_array_equal(getattr(first, field), getattr(second, field))


def test_threads_and_executors_change_nothing(leaves):
    options = {**SMALL, "resamples": 2}
    expected = gtt.ml_profiles(leaves, threads=1, **options)
    assert_equal_studies(gtt.ml_profiles(np.stack(leaves), threads=13, **options), expected)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert_equal_studies(gtt.ml_profiles(iter(leaves), executor=executor, **options), expected)
    assert not np.array_equal(gtt.ml_profiles(leaves, seed=1, **SMALL).profiles, expected.profiles)


def test_dask_survives_the_death_of_a_worker(leaves, study, cluster, monkeypatch):  # noqa: F811
    with cluster.get_client() as client, batch.connect(cluster.scheduler_address) as executor:
        victims = list(client.run(os.getpid).values())[:1]
        submit, sent = executor.submit, []

        def submit_and_kill(*arguments):
            sent.append(submit(*arguments))
            if len(sent) == 15:
                os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))
            return sent[-1]

        monkeypatch.setattr(executor, "submit", submit_and_kill)
        remote = gtt.ml_profiles(leaves, 100_000, 2, resamples=4, executor=executor)
    assert not victims
    assert_equal_studies(remote, study)


@pytest.mark.parametrize("level", ["baseline", "avx2"])
def test_simd_levels_agree(python, level):
    call = "gtt.ml_profiles(gtt.dead_leaves((200, 200)), 20_000, 1).mean"
    printed = python(f"from striate import gtt; print(*{call}.ravel())", STRIATE_SIMD=level)
    expected = gtt.ml_profiles(gtt.dead_leaves((200, 200)), 20_000, 1).mean
    found = np.array(printed.split(), float).reshape(33, 64)
    assert np.median(gtt.apodized_distance(found, expected)) < 0.01


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_is_answered(leaves, threads):
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    start = time.perf_counter()
    with pytest.raises(KeyboardInterrupt):
        gtt.ml_profiles(leaves, 500_000, 1000, threads=threads)
    assert time.perf_counter() - start < 20  # The whole would take minutes.


def test_unusable_images_are_skipped_without_loss(leaves):
    mixed = [np.full((99, 99), 7), leaves[0], leaves[1][:63], leaves[1]]
    with pytest.warns(UserWarning, match="(?s)skipped 2 of 4.*image 0 is flat.*64 x 64"):
        study = gtt.ml_profiles(mixed, **SMALL)
    assert study.images == ("image 1", "image 3")
    assert_equal_studies(study, gtt.ml_profiles(leaves[:2], **SMALL))


def test_a_file_listed_twice_counts_once(leaves, tmp_path):
    io.write_png(tmp_path / "a.png", leaves[0][:64, :64])
    assert len(gtt.ml_profiles([tmp_path, tmp_path / "a.png"], **SMALL).images) == 1


def test_unreadable_files_are_all_named(leaves, tmp_path):
    io.write_png(tmp_path / "good.png", leaves[0])
    (tmp_path / "cut.png").write_bytes((tmp_path / "good.png").read_bytes()[:999])
    (tmp_path / "empty.jpg").touch()
    with pytest.raises(ValueError, match=r"(?s)2 of 3.*repair or remove.*cut\.png.*empty\.jpg"):
        gtt.ml_profiles(tmp_path, **SMALL)
    with pytest.raises(FileNotFoundError, match="absent"):
        gtt.ml_profiles(tmp_path / "absent")


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("gaussian", {"count": 1000}, "at least 3300"),
        ("gaussian", {"blur": 1}, "not an image"),
        ("gaussian", {"order": 3}, "order"),
        ("gaussian", {"repeats": 0}, "repeats"),
        ("gaussian", {"method": "best"}, "method"),
        ("gaussian", {"seed": -1}, "seed"),
        ("gaussian", {"subset": "light dark"}, "subset"),
        ("gaussian", {"pessimism": 0}, "pessimism"),
        ([], {}, "no images"),
        ([np.ones((1, 1))], {}, "64 x 64"),
        ([np.eye(100)], {"levels": "coarser"}, "127 x 127"),
        ([np.eye(100)], {"levels": "fine"}, "levels"),
        ([np.eye(100)], {"point_spread": 0}, "point spread"),
        ([np.eye(100)], {"blur": np.nan}, "blur"),
        ([np.eye(100)], {"encoding": "gamma"}, "encoding"),
        ([np.zeros((99, 99))], {}, "flat"),
        ([np.full((99, 99), 1000.0)], {}, "flat"),
        ([np.ones((99, 99, 4))], {}, "alpha"),
        ([np.full((99, 99), np.nan)], {}, "NaN"),
        ([np.tile(np.arange(999.0), (99, 1))], {}, "Raise the count"),
    ],
)
def test_refusals(source, options, message):
    with pytest.raises(ValueError, match=message):
        gtt.ml_profiles(source, **{**SMALL, **options})


def test_a_study_too_large_for_memory_is_refused():
    with pytest.raises(MemoryError, match="lower the count"):
        gtt.ml_profiles("gaussian", count=10**12)


def test_progress_is_shown_on_request(capsys):
    gtt.ml_profiles("gaussian", 10_000, 1, progress=True)
    assert "finding modes" in capsys.readouterr().err


def test_studies_save_and_pickle(study, tmp_path):
    study.save(tmp_path / "study.npz")
    for copy in (gtt.ProfileStudy.load(tmp_path / "study.npz"), pickle.loads(pickle.dumps(study))):
        assert_equal_studies(copy, study)
        assert (copy.settings, copy.images) == (study.settings, study.images)
        np.testing.assert_array_equal(copy.examples[2].patch, study.examples[2].patch)


def test_format_1_still_opens():
    study = gtt.ProfileStudy.load(Path(__file__).parent / "data" / "profile-study-1.npz")
    assert study.settings.order == 1 and study.examples[0].profile.shape == (64,)
    assert (study.settings.method, study.settings.levels) == ("published", "all")
    assert gtt.step_blur(study)[0] == pytest.approx(0.183, abs=0.005)


@pytest.mark.parametrize("wild", [-1e6, -3e38, 1e30])
def test_a_no_data_pixel_leaves_the_rest_of_its_image(wild):
    images = np.array([gtt.dead_leaves((200, 200), seed=seed) for seed in range(3)])
    images[:, 0, 0] = wild
    study = gtt.ml_profiles(images, 20_000, 1, order=1)
    assert study.flat < 0.01 * study.drawn
    assert gtt.step_blur(study)[0] == pytest.approx(0.8 / 48**0.5, abs=0.04)


def test_a_drawing_is_told_how_to_keep_its_black_and_white():
    drawing = skimage.data.checkerboard()
    with pytest.raises(ValueError, match="keep clipped"):
        gtt.ml_profiles([drawing], 30_000, 1)
