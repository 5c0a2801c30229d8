"""What the study of profiles finds by default, where the answer is known or published."""

from harness import row, table

# isort: split
import os
import tempfile
from pathlib import Path

import numpy as np

from camera import save_jpeg
from striate import gtt, io
from striate.gtt.geometry import SIGMA


def noise():
    table("Noise", "source", "icons", "RMS distance", "scatter between repeats")
    for source, norm in (("gaussian", "variance"), ("brownian", "roughness")):
        study = gtt.ml_profiles(source)
        distances = gtt.apodized_distance(study.mean, gtt.icon(study.phases, norm))
        row(source, norm, np.sqrt(np.mean(distances**2)), study.scatter)


def leaves():
    table("Dead leaves: edge blur / σ", "point spread", "true", "as arrays", "as JPEG")
    for spread in (0.8, 1.6):
        images = [gtt.dead_leaves(point_spread=spread, seed=seed) for seed in range(8)]
        with tempfile.TemporaryDirectory() as folder:
            for index, image in enumerate(images):
                save_jpeg(Path(folder, f"{index}.jpg"), image)
            studies = [
                gtt.ml_profiles(s, point_spread=spread, resamples=0) for s in (images, folder)
            ]
        row(spread, spread / SIGMA, *(gtt.fit_templates(study).edge_blur for study in studies))


def photographs(paths):
    others = [path for path in paths if path.stem != "imk00264"]
    studies = {
        f"{len(paths)} images": gtt.ml_profiles(paths),
        "without imk00264": gtt.ml_profiles(others),
        "pessimism 8": gtt.ml_profiles(paths, pessimism=8, resamples=0),
    }
    models = [gtt.fit_templates(study) for study in studies.values()]
    table("van Hateren images", "quantity", *studies)
    for name in models[0].parameters:
        cells = (
            "{:.2f} ({:.2f} to {:.2f})".format(m.parameters[name], *m.intervals[name])
            for m in models
        )
        row(name.replace("_", " "), *(cell.removesuffix(" (nan to nan)") for cell in cells))
    row("model error", *(model.error for model in models))
    row("scatter between repeats", *(study.scatter for study in studies.values()))
    row("median effective images", *(np.median(s.effective_images) for s in studies.values()))
    row("bins on few images", *(study.fragile.sum() for study in studies.values()))
    first_order = (
        gtt.step_blur(gtt.ml_profiles(p, order=1, resamples=0))[0] for p in (paths, others)
    )
    row("first-order edge blur", *first_order, "")


if __name__ == "__main__":
    noise()
    leaves()
    if os.environ.get("STRIATE_DATA"):
        photographs(io.list_images(Path(os.environ["STRIATE_DATA"], "vanhateren")))
    else:
        print("\nSkipped the van Hateren images: STRIATE_DATA is not set.")
