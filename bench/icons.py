"""Icon mosaics, by norm and scale."""

from functools import partial

import harness  # isort: skip

from striate import gtt


def mosaics():
    harness.table("iconize at order 4 on one thread, seconds", "image", "sigma", *gtt.NORMS)
    for shape, sigma in [((97, 131), 1), ((512, 512), 2), ((512, 512), 4), ((512, 512), 8)]:
        image = gtt.dead_leaves(shape)
        calls = (partial(gtt.iconize, image, sigma, norm=norm, threads=1) for norm in gtt.NORMS)
        harness.row(shape, sigma, *harness.race(*calls, seconds=0, rounds=1))


if __name__ == "__main__":
    mosaics()
