"""Print the table of every measure's agreement with people that docs/distinctness-people.md gives.

Run it with STRIATE_DATA naming the folder that holds `butterflies/` and `camoevo/`. It takes a few
minutes.
"""

import argparse
import itertools
import os
import sys
from pathlib import Path

import numpy as np
from scipy.ndimage import distance_transform_edt
from skimage.color import rgb2lab
from skimage.restoration import inpaint_biharmonic

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))

import butterfly_scenes as study
import triangle_scenes
from striate import batch, camouflage, psychophysics, target

LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32) / 255
DIFFERENCES = (
    "delta_E",
    "luminance_distribution_difference",
    "pattern_energy_difference",
    "contrast_difference",
)


def colour_distance(scene, mask):
    """The baseline: the mean log Mahalanobis distance of the target's Lab colours."""
    ground = rgb2lab(scene[::6, ::6])[~mask[::6, ::6]]
    offset = rgb2lab(scene[mask][None])[0] - ground.mean(axis=0)
    squares = np.sum(offset @ np.linalg.inv(np.cov(ground.T)) * offset, axis=1)
    return np.log1p(np.sqrt(squares)).mean()


def fills(stimulus):
    """VP_T and distinctness of the target, and of two fills of the same place without it."""
    scene, mask, empty = study.close_up(stimulus)
    clone, smooth = target.empty_scene(empty, mask), inpaint_biharmonic(empty, mask, channel_axis=2)

    def score(image):
        return target.distinctness(image, mask, pixels_per_degree=32).score

    return {
        "a butterfly": (target.vp(scene, target.empty_scene(scene, mask)), score(scene)),
        "no target, untouched": (target.vp(empty, empty), score(empty)),
        "no target, `empty_scene`": (target.vp(empty, clone), score(clone)),
        "no target, biharmonic inpainting": (target.vp(empty, smooth), score(smooth)),
    }


def field_measures(scene, mask):
    """The standard measures of camouflage research, signed so that higher should be easier."""
    columns = camouflage.standard_measures(scene, mask, threads=1).columns()
    found = {f"−`gabrat_{channel}`": -columns[f"gabrat_{channel}"] for channel in "Lab"}
    for ground, name in itertools.product(("near", "background"), DIFFERENCES):
        found[f"`{ground}_{name}`"] = columns[f"{ground}_{name}"]
    return found


def measure(stimulus):
    scene, mask = stimulus[:2]
    return {
        "`distinctness`": target.distinctness(scene, mask, threads=1).score,
        "the same, in grey": target.distinctness(scene @ LUMA, mask, threads=1).score,
        "Mahalanobis colour distance in Lab": colour_distance(scene, mask),
        **field_measures(scene, mask),
    }


def measure_with_empty_scene(stimulus):
    scene, mask, empty = study.close_up(stimulus)
    filled = target.empty_scene(scene, mask, threads=1)
    return measure(stimulus) | {
        "`vp`": target.vp(scene, empty, threads=1),
        "`vp`, against `empty_scene`": target.vp(scene, filled, threads=1),
        "`vp`, published": target.vp(scene, empty, method="published", threads=1),
        "RMSE of luminance": np.sqrt(np.mean((scene @ LUMA - empty @ LUMA) ** 2)),
    }


def vp_steadiness(stimulus):
    """How far a flip before painting moves VP_T, and the share of its detector near the target."""
    scene, mask, empty = study.close_up(stimulus)
    plain, flipped = (
        target.vp(scene[:, ::way], target.empty_scene(scene[:, ::way], mask[:, ::way]))
        for way in (1, -1)
    )
    marked = target.vp_comparison(scene, empty).detections()[0] > 0
    near = distance_transform_edt(~mask) <= 8
    return abs(flipped / plain - 1), (marked & near).sum() / max(marked.sum(), 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="of the placements; the fit used 0")
    parser.add_argument("--step", type=int, default=1, help="take only every STEP-th triangle")
    args = parser.parse_args()
    rng, data = np.random.default_rng(args.seed), Path(os.environ["STRIATE_DATA"])
    folder, cells = data / "butterflies", study.cells(data / "butterflies")
    stimuli = (study.stimulus(folder, cell, rng) for cell in cells)
    rows = list(batch.imap(measure_with_empty_scene, stimuli))
    trials = triangle_scenes.trials(data / "camoevo")[:: args.step]
    stimuli = (triangle_scenes.stimulus(data / "camoevo", trial) for trial in trials)
    triangles = list(batch.imap(measure, stimuli))

    times, habitats = study.column(cells, "mean_seconds"), study.column(cells, "habitat")
    print("| measure | butterflies | 95% interval | within a background | triangles |")
    print("|---|---|---|---|---|")
    for name in rows[0]:
        values = [row[name] for row in rows]
        found = psychophysics.agreement(values, times, clusters=habitats)
        figures = [f"{found.spearman:.2f}", f"{found.low:.2f} to {found.high:.2f}"]
        figures += [f"{study.correlations(values, cells)[1]:.2f}", ""]
        if name in triangles[0]:
            figures[-1] = f"{triangle_scenes.correlation([t[name] for t in triangles], trials):.2f}"
        print("|", " | ".join([name, *figures]), "|")

    moves, shares = zip(
        *(vp_steadiness(study.stimulus(folder, c, rng)) for c in cells[::10]), strict=True
    )
    print(
        "\nA flip moves VP_T by", np.quantile(moves, [0.5, 0.9, 1]).round(3), "(median, 90%, most)"
    )
    print(f"Of the detector's pixels, {np.mean(shares):.0%} lie within 8 pixels of the target")

    rows = [fills(study.stimulus(folder, cell, rng)) for cell in cells[::10]]
    print("\n| under the mask | median VP_T | median distinctness |\n|---|---|---|")
    for name in rows[0]:
        vp, score = np.median([row[name] for row in rows], axis=0)
        print(f"| {name} | {vp:.2f} | {score:.2f} |")


if __name__ == "__main__":
    main()
