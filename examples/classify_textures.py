"""Are the feature classes useful? Classify texture patches under changes never seen in training.

Six photographs from scikit-image are the classes. Training patches come unchanged from each one's
top half, and test patches from its bottom half, so no pixel is in both. Every feature set gets the
same classifier, with no tuning. Needs scikit-image and scikit-learn.
"""

import time
from functools import partial

import numpy as np
from scipy import ndimage
from skimage import color, data, feature, util
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import striate
from striate.bif import bif_columns

TEXTURES = ("brick", "grass", "gravel", "immunohistochemistry", "hubble_deep_field", "moon")
OTHER_PHOTOGRAPHS = ("astronaut", "camera", "chelsea", "coffee", "coins", "rocket")
SIDE, WINDOW = 64, 96  # a window holds a patch at any rotation
CHANGES = {
    "none": (),
    "rotation": ("rotate",),
    "blur": ("blur",),
    "lighting": ("relight",),
    "all three": ("rotate", "blur", "relight"),
}


def photograph(name):
    image = getattr(data, name)()
    return color.rgb2gray(image) if image.ndim == 3 else util.img_as_float(image)


def patch(region, changes, rng):
    top, left = (rng.integers(side - WINDOW + 1) for side in region.shape)
    window = region[top : top + WINDOW, left : left + WINDOW]
    if "rotate" in changes:
        window = ndimage.rotate(window, rng.uniform(0, 360), reshape=False).clip(0, 1)
    if "blur" in changes:
        window = ndimage.gaussian_filter(window, rng.uniform(0.5, 1.5))
    if "relight" in changes:
        slope = np.linspace(-1, 1, WINDOW) * rng.uniform(-0.3, 0.3)
        window = rng.uniform(0.4, 0.75) * window ** rng.uniform(0.6, 1.6) * (1 + slope)
    margin = (WINDOW - SIDE) // 2
    return util.img_as_ubyte(window[margin:-margin, margin:-margin])


def patches(half, changes, count, rng):
    """(patches, classes) from the top (0) or bottom (1) half of each photograph."""
    regions = [np.array_split(photograph(name), 2)[half] for name in TEXTURES]
    stack = [patch(region, changes, rng) for region in regions for _ in range(count)]
    return np.array(stack), np.repeat(np.arange(len(regions)), count)


def histograms(labels, bins):
    """Square roots of frequencies, whose Euclidean distance is Hellinger's."""
    return np.sqrt([np.bincount(each.ravel(), minlength=bins) / each.size for each in labels])


def gtt_classes(stack):
    """Edge, light bar or dark bar, jointly at four scales."""
    labels = [striate.gtt.classify(stack, sigma, threads=1) for sigma in (1, 2, 4, 8)]
    return histograms(np.ravel_multi_index(labels, (4,) * 4), 4**4)


def patch_model(source, seed=0):
    """Six 2-D classes, from the most likely patches of some photographs or of white noise."""
    options = {"count": 300_000, "repeats": 1, "cells": (9, 4, 3), "resamples": 0, "seed": seed}
    return striate.gtt.fit_patch_classes(striate.gtt.ml_patches(source, encoding="srgb", **options))


def patch_classes(stack, model):
    """The six learned classes, jointly at four scales, as BIF columns have theirs."""
    labels = np.array(
        [striate.gtt.classify(stack, sigma, model, threads=1) for sigma in (1, 2, 4, 8)]
    )
    columns = np.ravel_multi_index(labels - 1, (6,) * 4, mode="clip")
    return histograms(np.where(labels.all(axis=0), columns, 6**4), 6**4 + 1)[:, :-1]


def basic_image_feature_columns(stack):
    return np.sqrt(bif_columns(stack, 1, threads=1) / SIDE**2)


def log_gabor_energy(stack):
    """Relative mean energy and its spread. A rotation only shifts the orientation axis."""
    bank = striate.LogGaborBank((3, 6, 12, 24))
    mean, spread = bank.pooled_energy(stack, None, statistic=("mean", "std"), threads=1)
    mean, spread = np.log(mean / mean.mean(axis=(1, 2), keepdims=True)), spread / mean
    harmonics = np.abs(np.fft.rfft([mean, spread]))[..., 1:4]
    parts = mean.mean(axis=2), spread.mean(axis=2), *harmonics
    return np.hstack([part.reshape(len(stack), -1) for part in parts])


def local_binary_patterns(stack):
    """The rotation-invariant uniform patterns, at the usual three radii."""
    parts = []
    for points, radius in (8, 1), (16, 2), (24, 3):
        codes = [feature.local_binary_pattern(each, points, radius, "uniform") for each in stack]
        inside = np.array(codes, int)[:, radius:-radius, radius:-radius]
        parts.append(histograms(inside, points + 2))
    return np.hstack(parts)


FEATURES = {
    "GTT classes": gtt_classes,
    "BIF columns": basic_image_feature_columns,
    "pooled log-Gabor energy": log_gabor_energy,
    "local binary patterns": local_binary_patterns,
}


def accuracies(count=150, seed=0, features=FEATURES):
    """For each feature set: its accuracy under each change, and its milliseconds per patch."""
    rng = np.random.default_rng(seed)
    training, classes = patches(0, (), count, rng)
    tests = [patches(1, changes, count, rng) for changes in CHANGES.values()]
    results = {}
    for name, describe in features.items():
        start = time.perf_counter()
        described = describe(training)
        cost = 1e3 * (time.perf_counter() - start) / len(training)
        model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=2000))
        model.fit(described, classes)
        results[name] = [model.score(describe(stack), truth) for stack, truth in tests], cost
    return results


if __name__ == "__main__":
    sources = {"photographs": [getattr(data, n)() for n in OTHER_PHOTOGRAPHS], "noise": "gaussian"}
    learned = {
        f"2-D classes from {name}": partial(patch_classes, model=patch_model(source))
        for name, source in sources.items()
    }
    print("| features |", " | ".join(CHANGES), "| ms per patch |")
    print("|---" * (len(CHANGES) + 2) + "|")
    for name, (scores, cost) in accuracies(features=FEATURES | learned).items():
        print(f"| {name} |", " | ".join(f"{score:.0%}" for score in scores), f"| {cost:.2f} |")
