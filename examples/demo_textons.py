"""Find the most likely profiles of a few photographs: demo_textons.py FOLDER."""

import sys
import time
from pathlib import Path

import skimage.data

from striate import gtt

# These come with scikit-image, and need no download.
PHOTOGRAPHS = "astronaut brick camera chelsea coffee coins grass gravel moon rocket"


def main(folder="demo"):
    photographs = [getattr(skimage.data, name)() for name in PHOTOGRAPHS.split()]
    start = time.perf_counter()
    study = gtt.ml_profiles(photographs, count=1_000_000, repeats=2, encoding="srgb")
    seconds = time.perf_counter() - start
    out = Path(folder, "textons")
    model = gtt.write_report(study, out)
    print(f"{study} in {seconds:.1f} s", *gtt.findings(study, model), sep="\n")
    print(f"{model}; see {out / 'report.md'}")


if __name__ == "__main__":
    main(*sys.argv[1:])
