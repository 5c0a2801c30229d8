"""Where free viewers look, in the OSIE photographs of Xu, Jiang, Wang, Kankanhalli and Zhao."""

import csv
from collections import defaultdict

import numpy as np
from PIL import Image
from scipy.stats import mannwhitneyu


def fixations(folder):
    """Each photograph's fixations, as (n, 2) rows and columns."""
    points = defaultdict(list)
    with (folder / "fixations.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            points[row["image"]].append((int(row["y"]), int(row["x"])))
    return {name: np.array(places) for name, places in points.items()}


def photograph(folder, name):
    return np.asarray(Image.open(folder / "images" / name).convert("RGB"))


def shuffled_areas(make_maps, folder, names=None):
    """The shuffled AUC of each of make_maps(photograph): one row per photograph.

    It is the chance that a map is higher at one of its photograph's fixations than at one drawn
    from all photographs, so a preference for the centre gains nothing.
    """
    points, rng, areas = fixations(folder), np.random.default_rng(0), []
    everyone = np.concatenate(list(points.values()))
    for name in names or points:
        own, others = points[name], rng.choice(everyone, 2000)
        tests = (mannwhitneyu(m[*own.T], m[*others.T]) for m in make_maps(photograph(folder, name)))
        areas.append([test.statistic / (len(own) * len(others)) for test in tests])
    return np.array(areas)
