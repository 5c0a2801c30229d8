"""Phase congruency beside phasepack, with the same filters, on one thread."""

from harness import race, row, table  # isort: skip

import numpy as np
from phasepack import phasecong
from skimage import data, transform

from striate import phase_congruency

if __name__ == "__main__":
    table(
        "`phase_congruency`",
        *("size", "phasepack ms", "Striate ms", "speed-up", "two threads", "edge correlation"),
    )
    for shape in (128, 128), (256, 256), (321, 481), (512, 512), (1024, 1024):
        image = 255 * transform.resize(data.camera(), shape)
        theirs, ours, two = race(
            lambda i=image: phasecong(i, nscale=4),
            lambda i=image: phase_congruency(i, threads=1),
            lambda i=image: phase_congruency(i, threads=2),
            rounds=2,
        )
        maps = phasecong(image, nscale=4)[0], phase_congruency(image).edges
        agreement = np.corrcoef([edges[32:-32, 32:-32].ravel() for edges in maps])[0, 1]
        size = "x".join(map(str, shape))
        row(size, 1e3 * theirs, 1e3 * ours, theirs / ours, ours / two, f"{agreement:.4f}")
