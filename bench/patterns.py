"""`decompose` and VP_T beside the filter bank that they stand on, on one thread unless stated."""

import sys
from functools import partial

from harness import peak_gigabytes, race, row, table

# isort: split
import numpy as np
import skimage.data

import striate
import superpositions as scenes


def pipelines():
    columns = ("bank.energy", "decompose", "÷ energy", "2 threads", "÷ energy", "published", "vp")
    table("Patterns and VP_T, ms", "image", "arrangement", *columns)
    energy, decompose = striate.LogGaborBank().energy, striate.rgff.decompose
    for name, image in (
        ("camera", np.float32(skimage.data.camera()[::4, ::4] / 255)),
        ("two shapes on a texture", scenes.two_shapes_on_texture(1)[0]),
        ("coffee", skimage.data.coffee()[:256, 150:406]),
        ("grass", skimage.data.grass()),
        ("rocket", skimage.data.rocket()),
        ("retina", skimage.data.retina()[:1024, :1024]),
    ):
        empty = image.copy()
        empty[40:60, 40:70] = image[70:90, 40:70]
        into_maps = partial(energy, out=energy(image))
        calls = [partial(f, image, threads=n) for n in (1, 2) for f in (into_maps, decompose)]
        calls.append(partial(decompose, image, method="published", threads=1))
        calls.append(partial(striate.target.vp, image, empty, threads=1))
        bank, ours, bank_two, two, *others = (1e3 * t for t in race(*calls, seconds=0.3))
        label = f"{name}, {image.shape[0]}×{image.shape[1]}{' RGB' * (image.ndim == 3)}"
        arrangement = decompose(image).arrangement
        row(label, arrangement, bank, ours, ours / bank, two, two / bank_two, *others)


def large():
    table("A 12-megapixel photograph", "call", "peak memory, GB")
    start = (
        "import numpy as np, skimage.data, striate\n"
        "image = skimage.data.coffee().repeat(8, axis=0).repeat(7, axis=1)[:3000, :4000]\n"
    )
    for call in ("image", "image, 8, arrangement='layers'"):
        row(f"`decompose({call})`", peak_gigabytes(f"{start}striate.rgff.decompose({call})"))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("pipelines", "large"):
        globals()[part]()
