"""Print the table of every measure's agreement with people that docs/distinctness-people.md gives.

Run it with STRIATE_DATA naming the folder that holds `butterflies/`. It takes a few minutes.
"""

import argparse
import os
import sys
from pathlib import Path

import numpy as np
from skimage.color import rgb2lab
from skimage.restoration import inpaint_biharmonic

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))

import butterfly_scenes as study
from striate import batch, psychophysics, target

LUMA = np.array([0.2126, 0.7152, 0.0722], np.float32) / 255


def colour_distance(scene, mask, empty):
    """The baseline: the mean log Mahalanobis distance of the target's Lab colours."""
    ground = rgb2lab(empty[::6, ::6]).reshape(-1, 3)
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


def measure(stimulus):
    scene, mask, empty = stimulus
    near, near_mask, near_empty = study.close_up(stimulus)
    filled = target.empty_scene(near, near_mask, threads=1)
    result = target.distinctness(scene, mask, threads=1)
    return {
        "distinctness, default weights": result.score,
        "the same, on the scene in grey": target.distinctness(scene @ LUMA, mask, threads=1).score,
        **result.parts,
        "Mahalanobis colour distance in Lab": colour_distance(scene, mask, empty),
        "gabrat": target.gabrat(scene, mask, threads=1),
        "gabrat, 4 angles": target.gabrat(scene, mask, angles=4, threads=1),
        "vp": target.vp(near, near_empty, threads=1),
        "vp, against `empty_scene`": target.vp(near, filled, threads=1),
        "vp, published": target.vp(near, near_empty, method="published", threads=1),
        "rmse": np.sqrt(np.mean((near @ LUMA - near_empty @ LUMA) ** 2)),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2, help="of the placements; the fit used 0")
    rng = np.random.default_rng(parser.parse_args().seed)
    folder = Path(os.environ["STRIATE_DATA"]) / "butterflies"
    cells = study.cells(folder)
    rows = list(batch.imap(measure, (study.stimulus(folder, cell, rng) for cell in cells)))

    scores = {name: [row[name] for row in rows] for name in rows[0]}
    times, habitats = study.column(cells, "mean_seconds"), study.column(cells, "habitat")
    print("| measure | overall | 95% interval | within a background |\n|---|---|---|---|")
    for name, values in scores.items():
        found = psychophysics.agreement(values, times, clusters=habitats)
        within = study.correlations(values, cells)[1]
        interval = f"{found.low:.2f} to {found.high:.2f}"
        print(f"| {name} | {found.spearman:.3f} | {interval} | {within:.3f} |")

    rows = [fills(study.stimulus(folder, cell, rng)) for cell in cells[::10]]
    print("\n| under the mask | median VP_T | median distinctness |\n|---|---|---|")
    for name in rows[0]:
        vp, score = np.median([row[name] for row in rows], axis=0)
        print(f"| {name} | {vp:.2f} | {score:.2f} |")


if __name__ == "__main__":
    main()
