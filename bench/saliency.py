"""The map of distinctness beside OpenCV's saliency models: speed, gaze and finding butterflies.

The last two need STRIATE_DATA, with `gaze/` and `butterflies/`, and take a minute or two.
"""

from harness import race, row, table  # isort: skip

import argparse
import os
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import butterfly_scenes
import gaze
from striate import target
from target import scene_and_mask

# Blurring a saliency map raises its scores, so each peer gets the best of these, in pixels.
BLURS = (0, 8, 16, 24, 32)


def opencv_map(create, scene):
    return create().computeSaliency(np.ascontiguousarray(scene[..., ::-1]))[1]


MODELS = {
    "`distinctness_map`": partial(target.distinctness_map, threads=1),
    "OpenCV, spectral residual": partial(
        opencv_map, cv2.saliency.StaticSaliencySpectralResidual_create
    ),
    "OpenCV, fine grained": partial(opencv_map, cv2.saliency.StaticSaliencyFineGrained_create),
}


def blurred_maps(model, scene):
    """Ours as it is, and a peer's at every blur."""
    values = model(scene)
    if model.func is target.distinctness_map:
        return [values]
    half = cv2.resize(values, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    smooth = (cv2.GaussianBlur(half, (0, 0), sigma / 2) for sigma in BLURS[1:])
    return [values, *(cv2.resize(one, values.shape[::-1]) for one in smooth)]


def peaks_on_butterflies(model, folder):
    rng, hits = np.random.default_rng(0), []
    for cell in butterfly_scenes.easiest_sixth(folder):
        scene, mask, _ = butterfly_scenes.stimulus(folder, cell, rng)
        hits.append([mask.flat[values.argmax()] for values in blurred_maps(model, scene)])
    return np.mean(hits, axis=0).max()


def speed():
    table("A map of a 1000 x 667 colour scene, one thread", "model", "ms")
    scene = scene_and_mask(667, 1000)[0]
    times = race(*(partial(model, scene) for model in MODELS.values()), seconds=2)
    for name, seconds in zip(MODELS, times, strict=True):
        row(name, 1e3 * seconds)


def people(data):
    table("Against people", "model", "shuffled AUC", "its standard error", "peak on the butterfly")
    for name, model in MODELS.items():
        areas = gaze.shuffled_areas(partial(blurred_maps, model), data / "gaze")
        best = areas[:, areas.mean(axis=0).argmax()]
        found = peaks_on_butterflies(model, data / "butterflies")
        row(name, best.mean(), best.std() / np.sqrt(len(best)), found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", action="store_true", help="score the maps, and time nothing")
    cv2.setNumThreads(1)
    if parser.parse_args().people:
        people(Path(os.environ["STRIATE_DATA"]))
    else:
        speed()


if __name__ == "__main__":
    main()
