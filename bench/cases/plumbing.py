"""Files, batches, small fits and figures: the work of Pillow, SciPy, SQLite and Matplotlib."""

import csv
import os
from contextlib import AbstractContextManager
from functools import partial

import cv2
import numpy as np
from matplotlib import pyplot
from PIL import Image
from scipy.stats import spearmanr

import striate
from cases.registry import SHAPES, case, colour, grey, scratch, size
from striate import batch, gtt, io, psychophysics, target

plumbing = partial(case, own=False)
rng = np.random.default_rng(0)


def entered(manager: AbstractContextManager):
    with manager:
        pass


def reading(function, arguments):
    suffix, shape = arguments
    path = scratch() / f"picture.{suffix}"
    Image.fromarray(colour(shape)).save(path)
    yield f"{size(shape)} {suffix.upper()}", partial(function, path)
    unit = np.float32(1 / 255) if function is io.imread else None
    for name, read in ("OpenCV", cv2.imread), ("Pillow", lambda p: np.asarray(Image.open(p))):
        yield name, lambda read=read: read(path) * unit if unit else read(path)


FILES = ("jpeg", SHAPES[0]), *((suffix, SHAPES[1]) for suffix in ("jpeg", "png", "tiff"))
plumbing("imread", *FILES[:2])(partial(reading, io.imread))
plumbing("io.read_pixels", *FILES)(partial(reading, io.read_pixels))


@plumbing("io.read_mask")
def read_mask(shape):
    io.write_png(path := scratch() / "mask.png", grey(shape) > 0.5)
    yield size(shape), partial(io.read_mask, path)
    yield "OpenCV", lambda: cv2.imread(path, cv2.IMREAD_GRAYSCALE) > 0


@plumbing("io.write_png")
def write_png(shape):
    path, picture = scratch() / "picture.png", colour(shape)
    yield size(shape), partial(io.write_png, path, picture)
    yield "OpenCV", partial(cv2.imwrite, path, picture)


def rows(count):
    return [{"path": f"{index}.jpg", "time": index / 7} for index in range(count)]


@plumbing("io.write_table", 10, 10_000)
def write_table(count):
    yield (
        f"{count:,} rows",
        partial(io.write_table, scratch() / "t.csv", ["path", "time"], rows(count)),
    )


@plumbing("io.read_table", 10, 10_000)
def read_table(count):
    io.write_table(path := scratch() / "t.csv", ["path", "time"], rows(count))
    yield f"{count:,} rows", partial(io.read_table, path, ["path"])
    yield "csv", lambda: list(csv.DictReader(path.read_text().splitlines()))


@plumbing("io.save_arrays")
def save_arrays(shape):
    path, arrays = scratch() / "a.npz", {"image": grey(shape)}
    yield size(shape), partial(io.save_arrays, path, "picture", 1, arrays)
    yield "NumPy", partial(np.savez, path, **arrays)


@plumbing("io.load_arrays")
def load_arrays(shape):
    io.save_arrays(path := scratch() / "a.npz", "picture", 1, {"image": grey(shape)})
    yield size(shape), partial(io.load_arrays, path, "picture", 1)
    yield "NumPy", lambda: dict(np.load(path))


def files(count):
    folder = scratch()
    for index in range(count):
        (folder / f"{index}.png").touch()
    return folder


@plumbing("io.list_images", 10, 2000)
def list_images(count):
    yield f"{count:,} files", partial(io.list_images, files(count))


@plumbing("io.check_outputs", 10, 2000)
def check_outputs(count):
    first, *others = files(count).iterdir()
    yield f"{count:,} files", partial(io.check_outputs, [first], others)


@plumbing("io.atomic", 100, 10_000_000)
def atomic(count):
    path, data = scratch() / "file", os.urandom(count)

    def write():
        with io.atomic(path) as temporary:
            temporary.write_bytes(data)

    yield f"{count:,} bytes", write


@plumbing("batch.imap", 10, 10_000)
def imap(count):
    yield f"{count:,} empty jobs", lambda: list(batch.imap(abs, range(count)))


@plumbing("batch.run", 10, 2000)
def run(count):
    jobs, out = [{"index": index} for index in range(count)], scratch() / "t.csv"
    yield f"{count:,} empty jobs", lambda: entered(batch.run(dict, jobs, out=out, restart=True))


def constant(name, label, call):
    """For a function whose work has one size."""
    plumbing(name, label)(lambda label: iter([(label, call)]))


constant("batch.connect", "no scheduler", lambda: entered(batch.connect(None)))
constant("batch.stoppable_threads", "2 threads", lambda: entered(batch.stoppable_threads(2)))
constant("batch.worker_count", "the default", partial(batch.worker_count, None))
constant("release_workspaces", "none held", striate.release_workspaces)


def on_a_study(function, label):
    study = gtt.ml_profiles([gtt.dead_leaves(seed=seed) for seed in range(4)], 100_000, 1)
    yield label, partial(function, study)


for name, function in {
    "fit_templates": gtt.fit_templates,
    "step_blur": gtt.step_blur,
    "write_report": lambda study: gtt.write_report(study, scratch()),
}.items():
    plumbing(f"gtt.{name}", "a study with 8 resamples")(partial(on_a_study, function))


@plumbing("gtt.apodized_distance", 1, 10_000)
def apodized_distance(count):
    yield f"{count:,} × 64", partial(gtt.apodized_distance, *rng.random((2, count, 64)))


def drawing(function, shape):
    labels = gtt.classify(grey(shape), 2)
    yield size(shape), lambda: pyplot.close(function(labels))


plumbing("bif.plot")(partial(drawing, striate.bif.plot))
plumbing("gtt.plot_classes")(partial(drawing, gtt.plot_classes))


def targets(name, *counts):
    """Register a function of the count that returns the call to time."""

    def register(make):
        return plumbing(name, *counts)(lambda count: iter([(f"{count:,} targets", make(count))]))

    return register


@targets("target.fit_distinctness", 20, 2000)
def fit_distinctness(count):
    parts = [dict(zip(target.PARTS, one, strict=True)) for one in rng.normal(size=(count, 5))]
    return partial(target.fit_distinctness, parts, rng.random(count))


@plumbing("psychophysics.agreement", 20, 2000)
def agreement(count):
    pair = rng.random((2, count))
    yield f"{count:,} targets", partial(psychophysics.agreement, *pair)
    yield "SciPy, no interval", partial(spearmanr, *pair)


@targets("psychophysics.fraction_correct", 20, 2000)
def fraction_correct(count):
    return partial(psychophysics.fraction_correct, rng.random(count), rng.integers(0, 4, count))


@plumbing("psychophysics.fit_detection_curve", 20, 2000)
def fit_detection_curve(count):
    yield f"{count:,} trials", partial(psychophysics.fit_detection_curve, rng.random(count))


@targets("psychophysics.rank_targets", 20, 200)
def rank_targets(count):
    return partial(psychophysics.rank_targets, rng.exponential(size=(count, 60)))


@targets("psychophysics.choose_subset", 10, 100)
def choose_subset(count):
    scores = {(str(index),): rng.random(count) for index in range(31)}
    return partial(psychophysics.choose_subset, scores, rng.integers(0, 4, count))


@targets("psychophysics.search_subsets", 3, 10)
def search_subsets(count):
    pairs = [(np.roll(grey((128, 128)), 1 + shift), grey((128, 128))) for shift in range(count)]
    return partial(psychophysics.search_subsets, pairs, np.arange(count) % 3)
