"""Print how often a second photograph gives the right mask, as docs/distinctness.md reports it.

Run it with STRIATE_DATA naming the folder that holds `butterflies/`.
"""

import argparse
import io
import os
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "bench"))

import butterfly_scenes as study
from striate import target

# The largest shift in pixels, the change of exposure in stops, the noise in 255ths, JPEG's quality.
CAMERAS = (1, 0, 0, None), (0, 1 / 3, 0, None), (2, 1 / 3, 2, 90), (30, 1 / 3, 4, 75)


def photograph(image, shift, stops, noise, quality, rng):
    moved = [
        ndimage.shift(plane / 255, shift, mode="reflect") for plane in image.transpose(2, 0, 1)
    ]
    encoded = np.dstack(moved).clip(0, 1)
    light = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    light *= 2**stops
    encoded = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    stored = np.uint8(np.rint(255 * encoded + rng.normal(0, noise, light.shape)).clip(0, 255))
    if quality is None:
        return stored
    Image.fromarray(stored).save(file := io.BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(file))


def overlap(scene, empty, mask):
    """The found mask's intersection over union with the true one, or NaN if it is refused."""
    try:
        found = target.changed_mask(scene, empty)
    except ValueError:
        return np.nan
    return (found & mask).sum() / (found | mask).sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=40)
    parser.add_argument("--seed", type=int, default=2)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    folder = Path(os.environ["STRIATE_DATA"]) / "butterflies"
    print("| camera | right | wrong | refused | median overlap | refused without a target |")
    for reach, stops, *sensor in CAMERAS:
        overlaps, controls = [], []
        for cell in rng.choice(study.cells(folder), args.scenes, replace=False):
            scene, mask, empty = study.close_up(study.stimulus(folder, cell, rng), 400)
            change = rng.uniform(-reach, reach, 2), rng.choice([-stops, stops])
            second = photograph(empty, *change, *sensor, rng)
            for first, results in (scene, overlaps), (empty, controls):
                results.append(overlap(photograph(first, 0, 0, *sensor, rng), second, mask))
        found = np.array(overlaps)
        counts = (found >= 0.7).sum(), (found < 0.7).sum(), np.isnan(found).sum()
        cells = (reach, round(stops, 2), *sensor), *counts, f"{np.nanmedian(found):.2f}"
        print("|", " | ".join(map(str, (*cells, np.isnan(controls).sum()))), "|", flush=True)


if __name__ == "__main__":
    main()
