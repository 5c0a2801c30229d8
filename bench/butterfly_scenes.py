"""The butterfly search study's stimuli, rebuilt, and agreement with its search times.

The images and times are by M. F. Erickson, Jim McLean and co-authors;
see docs/distinctness-people.md.
"""

import csv
from functools import cache

import numpy as np
from PIL import Image
from scipy.stats import spearmanr

CANVAS = (1000, 667)
TARGET_SCALE = 0.3


def cells(folder):
    """One dict per target and background, with its habitat added."""
    with (folder / "times.csv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    return [row | {"habitat": row["background"].split(".")[0].rstrip("0123456789")} for row in rows]


def easiest_sixth(folder):
    """The cells whose butterflies were found soonest."""
    ranked = sorted(cells(folder), key=lambda cell: float(cell["mean_seconds"]))
    return ranked[: len(ranked) // 6]


@cache
def _background(path):
    return Image.open(path).convert("RGB").resize(CANVAS, Image.LANCZOS)


@cache
def cutout(path):
    full = Image.open(path).convert("RGBA")
    return full.resize([round(TARGET_SCALE * side) for side in full.size], Image.LANCZOS)


def stimulus(folder, cell, rng):
    """(scene, mask, empty scene), with the target placed and turned at random, as in the game."""
    empty = _background(folder / "backgrounds" / cell["background"])
    wings = cutout(folder / "targets" / cell["target"])
    margin = max(wings.size)
    wings = wings.rotate(rng.uniform(0, 360), Image.BICUBIC, expand=True)
    corner = [
        int(rng.uniform(margin, side - margin) - size / 2)
        for side, size in zip(CANVAS, wings.size, strict=True)
    ]
    scene, mask = empty.copy(), Image.new("L", CANVAS)
    scene.paste(wings, corner, wings)
    mask.paste(wings.getchannel("A"), corner)
    return np.asarray(scene), np.asarray(mask) > 127, np.asarray(empty)


def close_up(images, side=256):
    """A stimulus cut down to the paper's size, around its target."""
    mask = images[1]
    corner = np.clip(np.argwhere(mask).mean(0) - side / 2, 0, np.subtract(mask.shape, side))
    top, left = corner.astype(int)
    return [image[top : top + side, left : left + side] for image in images]


def column(chosen, name):
    return np.array([cell[name] for cell in chosen], float if name == "mean_seconds" else str)


def correlations(scores, chosen):
    """Spearman correlation with search speed: overall, and the mean within a background."""
    scores, speeds = np.asarray(scores), -column(chosen, "mean_seconds")
    grounds = column(chosen, "background")
    within = [spearmanr(scores[grounds == g], speeds[grounds == g])[0] for g in np.unique(grounds)]
    return spearmanr(scores, speeds)[0], np.mean(within)
