"""The study of 2-D patches: its time and memory, and with --findings, its results."""

import os
import sys
import time
from pathlib import Path

import harness  # isort: skip
import numpy as np
from sklearn.metrics import adjusted_rand_score

import paths  # noqa: F401
from oracles.jets import fit_step
from oracles.noise import SPECTRA, gaussian_noise, scrambled
from striate import gtt, io
from striate.gtt._report.patch_text import patch_report


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


def speed(source, name):
    harness.table(f"3 x a million second-order patches of {name}", "threads", "seconds", "peak GB")
    for threads in (1, 2):
        start = time.perf_counter()
        peak = harness.peak_gigabytes(
            f"from striate import gtt; gtt.ml_patches({source!r}, threads={threads})"
        )
        harness.row(threads, time.perf_counter() - start, peak)


def alarms(folder):
    rng = np.random.default_rng(5)
    harness.table("Noise", "spectrum", "shared departure", "beats the null", "sharpness")
    sources = {name: [gaussian_noise(name, 256, rng) for _ in range(8)] for name in SPECTRA}
    if folder:
        pixels = (np.float32(io.read_pixels(path)) for path in io.list_images(folder)[::2])
        sources["scrambled van Hateren"] = [scrambled(image, rng) for image in pixels]
    for name, source in sources.items():
        size = {"count": 60_000, "cells": (7, 3, 2)} if name in SPECTRA else {}
        evidence = gtt.class_evidence(gtt.ml_patches(source, repeats=1, resamples=0, **size))
        harness.row(name, evidence.departure, evidence.beats_null, evidence.sharpness)


def findings(folder):
    harness.table("White noise", "order", "one repeat to icons", "mean to icons", "scatter")
    for order, count in ((1, 100_000), (2, 1_000_000)):
        study = gtt.ml_patches("gaussian", order, count)
        gaps = (rms(study.distance(p, study.variance_icons)) for p in (study.patches, study.mean))
        harness.row(order, *gaps, study.scatter)

    harness.table(
        "First order", "source", "blur, px", "shift, px", "to a step", "straightness", "images"
    )
    sources = {"dead leaves": [gtt.dead_leaves(seed=seed) for seed in range(20)]}
    for name, source in {**sources, **({"van Hateren": folder} if folder else {})}.items():
        study = gtt.ml_patches(source, 1, 200_000, resamples=0)
        harness.row(
            name, *fit_step(study.mean[0]), study.straightness[0], study.effective_images.mean()
        )
    if folder:
        sources = {
            "van Hateren": folder,
            "OSIE": Path(folder).with_name("gaze") / "images",
            **sources,
        }
        models = []
        for name, source in sources.items():
            brief = {} if source == folder else {"repeats": 1, "resamples": 0}
            study = gtt.ml_patches(source, **brief)
            models.append(gtt.fit_patch_classes(study))
            print(f"\n{name}: {study}, scatter {study.scatter:.2f}\n")
            print(patch_report(study, models[-1], gtt.class_evidence(study), figures=False))
        agreement = adjusted_rand_score(models[0].table, models[1].table)
        print(f"The classes of the two sets of photographs agree by {agreement:.2f}.")


if __name__ == "__main__":
    data = os.environ.get("STRIATE_DATA")
    photographs = data and str(Path(data, "vanhateren"))
    if not photographs:
        print("STRIATE_DATA is not set: skipping the van Hateren images")
    if "--findings" in sys.argv:
        alarms(photographs)
        findings(photographs)
    else:
        speed(photographs or "gaussian", "van Hateren images" if photographs else "white noise")
