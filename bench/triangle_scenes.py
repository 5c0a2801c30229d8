"""The CamoEvo study's stimuli, rebuilt: single searches for triangles that evolve to hide.

The backgrounds and times are by G. R. A. Hancock and J. Troscianko;
see docs/distinctness-people.md.
"""

import csv
from functools import cache

import numpy as np
from PIL import Image
from scipy.stats import spearmanr

CELLS_ACROSS = 24


def trials(folder):
    """One dict per search, with its habitat added."""
    with (folder / "trials.csv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table))
    return [row | {"habitat": row["background"].split(".")[0].rstrip("0123456789")} for row in rows]


@cache
def _picture(path, mode):
    return Image.open(path).convert(mode)


def stimulus(folder, trial):
    """(scene, mask), with the target where the observer met it."""
    scene = _picture(folder / "backgrounds" / trial["background"], "RGB").copy()
    sheet = _picture(folder / "targets" / f"{trial['run']}.png", "RGBA")
    side = sheet.width // CELLS_ACROSS
    top, left = (side * place for place in divmod(int(trial["cell"]), CELLS_ACROSS))
    cutout = sheet.crop((left, top, left + side, top + side))
    corner, mask = (int(trial["x"]), int(trial["y"])), Image.new("L", scene.size)
    scene.paste(cutout, corner, cutout)
    mask.paste(cutout.getchannel("A"), corner)
    return np.asarray(scene), np.asarray(mask) > 127


def correlation(scores, chosen):
    """Spearman correlation with search speed, averaged over the runs, which differ in observer."""
    runs = np.array([trial["run"] for trial in chosen])
    scores, speeds = np.asarray(scores), -np.array([float(trial["seconds"]) for trial in chosen])
    return np.mean([spearmanr(scores[runs == run], speeds[runs == run])[0] for run in set(runs)])
