"""What the study of profiles finds: texton_results.py [PART ...], by default every part."""

from harness import row, table

# isort: split
import os
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter

import paths  # noqa: F401
from camera import save_jpeg
from oracles.noise import SPECTRA, gaussian_noise, scrambled
from striate import gtt, io
from striate.gtt._model.mixtures import fit_step
from striate.gtt._model.template_model import RAMP_BLUR
from striate.gtt._sampling.imaging import Imaging
from striate.gtt._sampling.sources import Picture
from striate.gtt.geometry import SIGMA


def images(folder):
    if not os.environ.get("STRIATE_DATA"):
        sys.exit("The other parts need the published images: set STRIATE_DATA.")
    return io.list_images(Path(os.environ["STRIATE_DATA"], folder))


def luminance(path):
    pixels, encoding = io.read_light(path)
    light = (pixels / np.float32(255)) ** 2.2 if encoding == "srgb" else np.float32(pixels)
    return light.mean(axis=-1) if light.ndim == 3 else light


def distance(first, second):
    return np.sqrt(np.mean(gtt.apodized_distance(first, second) ** 2))


def known():
    table("Noise", "source", "icons", "RMS distance", "scatter between repeats")
    for source, norm in (("gaussian", "variance"), ("brownian", "roughness")):
        study = gtt.ml_profiles(source)
        row(source, norm, distance(study.mean, gtt.icon(study.phases, norm)), study.scatter)
    table("Dead leaves: edge blur / σ", "point spread", "true", "as arrays", "as JPEG")
    for spread in (0.8, 1.6):
        leaves = [gtt.dead_leaves(point_spread=spread, seed=seed) for seed in range(8)]
        with tempfile.TemporaryDirectory() as folder:
            for index, image in enumerate(leaves):
                save_jpeg(Path(folder, f"{index}.jpg"), image)
            studies = [
                gtt.ml_profiles(source, repeats=1, resamples=0) for source in (leaves, folder)
            ]
        row(spread, spread / SIGMA, *(gtt.fit_templates(study).edge_blur for study in studies))


def alarms(trials=20):
    """Small studies, where chance has most room: 1 to 12 images, by either method."""
    rng, photographs = (
        np.random.default_rng(17),
        images("gaze/images") + images("camoevo/backgrounds"),
    )
    sources = {name: lambda n=name: gaussian_noise(n, 256, rng) for name in SPECTRA}
    sources["scrambled"] = lambda: scrambled(luminance(rng.choice(photographs)), rng)
    sources["log-normal"] = lambda: np.exp((x := gaussian_noise("1/f", 256, rng)) / x.std() / 2)
    table("False alarms", "noise", "studies", "templates beat the null", "abrupt", "supported")
    for name, make in sources.items():
        found = []
        for trial in range(trials):
            source = [make() for _ in range(rng.integers(1, 13))]
            method = "published" if trial % 4 == 3 else "robust"
            count, repeats = rng.integers(20_000, 100_000), 1 + trial % 2
            study = gtt.ml_profiles(source, count, repeats, trial, method=method, resamples=0)
            evidence = gtt.class_evidence(study)
            found.append((evidence.beats_null, any(evidence.abrupt), evidence.supported))
        row(name, trials, *np.sum(found, axis=0).tolist())


def ramps():
    """The first reduced level gives ramps with few samples too, but not with its noise restored."""
    rng, sources = np.random.default_rng(0), {"finest": [], "reduced": [], "with noise": []}
    for path in (path for path in images("vanhateren") if path.stem != "imk00264"):
        finest, reduced = Imaging().quad_tree(Picture("", path), 0, levels=2).levels
        # The noise is the fine detail, relative to the light, of the image's smoothest blocks.
        light = finest + 0.02
        detail = (light / gaussian_filter(light, 1.5)).reshape(64, 16, 96, 16).std(axis=(1, 3))
        noise = np.nanpercentile(detail, 2) * rng.standard_normal(reduced.shape, np.float32)
        versions = finest, reduced, reduced + noise * (reduced + 0.02)
        for source, version in zip(sources.values(), versions, strict=True):
            source.append(np.ma.masked_invalid(version))
    table(
        "Pooled modes of the 3 middle bins", "level", "profiles a pixel", "ramps of 9", "blur / σ"
    )
    for name, source in sources.items():
        for count in (3_200_000,) if name == "finest" else (3_200_000, 800_000):
            study = gtt.ml_profiles(source, count, method="published", levels="finest", resamples=0)
            blurs = np.array([fit_step(mode) for mode in study.profiles[:, 15:18].reshape(9, -1)])
            density = count / sum(image.size for image in source)
            row(name, density, np.sum(blurs > RAMP_BLUR), np.median(blurs))


def repeatability():
    gaze, habitats, woods = (
        images("gaze/images"),
        images("camoevo/backgrounds"),
        images("vanhateren"),
    )
    splits = {
        "OSIE, five sets of 46 or 47": np.array_split(gaze, 5),
        "CamoEvo, two of 36": [habitats[::2], habitats[1::2]],
        "van Hateren, two of 20": [woods[::2], woods[1::2]],
    }
    columns = "median distance", "greatest", "greatest gap in edge blur", "images", "supported"
    table("Disjoint collections", "collections", "method", *columns)
    for name, collections in splits.items():
        for method in ("robust", "published"):
            studies = [gtt.ml_profiles(list(c), method=method, resamples=0) for c in collections]
            gaps = [distance(a.mean, b.mean) for a, b in combinations(studies, 2)]
            blurs = np.ptp([gtt.fit_templates(study).edge_blur for study in studies])
            effective = np.median([study.effective_images for study in studies])
            supported = sum(gtt.class_evidence(study).supported for study in studies)
            row(name, method, np.median(gaps), max(gaps), blurs, effective, supported)


def findings():
    woods, rng = images("vanhateren"), np.random.default_rng(0)
    studies = {
        "van Hateren": gtt.ml_profiles(woods),
        "log": gtt.ml_profiles(woods, log=True),
        "published": gtt.ml_profiles(woods, method="published"),
        "OSIE": gtt.ml_profiles(images("gaze/images")),
        "habitats": gtt.ml_profiles(
            images("camoevo/backgrounds") + images("butterflies/backgrounds")
        ),
        "scrambled": gtt.ml_profiles([scrambled(luminance(path), rng) for path in woods]),
    }
    models = [gtt.fit_templates(study) for study in studies.values()]
    evidence = [gtt.class_evidence(study) for study in studies.values()]
    table("Findings", "quantity", *studies)
    for name in ("supported", "template_error", "null_error", "sampling_error"):
        row(name.replace("_", " "), *(getattr(each, name) for each in evidence))
    row("falls", *("{:.0%}, {:.0%}".format(*each.falls) for each in evidence))
    row("abrupt", *(str(each.abrupt) for each in evidence))
    for name in models[0].parameters:
        cells = (
            "{:.2f} ({:.2f} to {:.2f})".format(m.parameters[name], *m.intervals[name])
            for m in models
        )
        row(name.replace("_", " "), *cells)
    row("a ramp", *(model.is_ramp for model in models))
    row("scatter between repeats", *(study.scatter for study in studies.values()))
    row("median effective images", *(np.median(s.effective_images) for s in studies.values()))
    print("First order: {:.2f} ± {:.2f}".format(*gtt.step_blur(gtt.ml_profiles(woods, order=1))))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (known, alarms, ramps, repeatability, findings)}
    for name in sys.argv[1:] or parts:
        parts[name]()
