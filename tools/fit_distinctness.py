"""Fit the default weights of `distinctness`, and write them to cpp/src/target/weights.hpp.

Run it with STRIATE_DATA naming the folder that holds `butterflies/`, then rebuild.
"""

import os
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "bench"))

import butterfly_scenes  # noqa: E402
from striate import batch, target  # noqa: E402

HEADER = """\
// Written by tools/fit_distinctness.py.
#pragma once

#include "striate/target.hpp"

namespace striate::target {{

inline constexpr DistinctnessModel kButterflyModel{{
    .weights = {{{weights}}},
    .typical = {{{typical}}},
    .offset = {offset:.4f},
}};

}}  // namespace striate::target
"""


def main():
    folder = Path(os.environ["STRIATE_DATA"]) / "butterflies"
    cells = butterfly_scenes.cells(folder)
    rng = np.random.default_rng(0)
    scenes = (butterfly_scenes.stimulus(folder, cell, rng)[:2] for cell in cells)
    model = target.fit_distinctness(
        batch.imap(lambda pair: target.distinctness(*pair, threads=1).parts, scenes),
        butterfly_scenes.column(cells, "mean_seconds"),
        backgrounds=butterfly_scenes.column(cells, "background"),
        from_default=False,
    )
    weights, typical = (
        ", ".join(f"{value:.4f}" for value in values.values())
        for values in (model.weights, model.typical)
    )
    text = HEADER.format(weights=weights, typical=typical, offset=model.offset)
    (ROOT / "cpp/src/target/weights.hpp").write_text(text)
    print(model)


if __name__ == "__main__":
    main()
