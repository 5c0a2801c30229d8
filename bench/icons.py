"""Icon mosaics, and one cell's range icon beside a general linear-programming solver."""

from functools import partial

import harness  # isort: skip
import numpy as np
from scipy.optimize import linprog

from striate import gtt, jet


def mosaics():
    harness.table("iconize at order 4 on one thread, seconds", "image", "sigma", *gtt.NORMS)
    for shape, sigma in [((97, 131), 1), ((512, 512), 2), ((512, 512), 4), ((512, 512), 16)]:
        image = gtt.dead_leaves(shape)
        calls = (partial(gtt.iconize, image, sigma, norm=norm, threads=1) for norm in gtt.NORMS)
        harness.row(shape, sigma, *harness.race(*calls, seconds=0, rounds=1))


def one_cell():
    harness.table("One range icon at sigma 2, ms", "patch_icons", "scipy.optimize.linprog")
    wanted = jet(gtt.dead_leaves((64, 64)), 2, 4)[:, 32, 32]
    filters = jet(np.eye(289).reshape(-1, 17, 17), 2, 4)[:, 1:, 8, 8].T
    # The farthest that a patch within [-1, 1] reaches along the jet: the programme's small form.
    equalities = np.c_[filters, -wanted[1:] / np.abs(wanted[1:]).max()]
    cost, bounds = np.r_[np.zeros(289), -1], [(-1, 1)] * 289 + [(0, None)]
    times = harness.race(
        partial(gtt.patch_icons, wanted, 2, "range", threads=1),
        partial(linprog, cost, A_eq=equalities, b_eq=np.zeros(14), bounds=bounds),
    )
    harness.row(*(1e3 * t for t in times))


if __name__ == "__main__":
    one_cell()
    mosaics()
