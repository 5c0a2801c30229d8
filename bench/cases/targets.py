"""The target measures."""

from functools import partial

import cv2
import numpy as np
from PIL import Image
from skimage.restoration import inpaint_biharmonic

import scene_peers
from cases.registry import case, scratch, size
from striate import io, target
from target_peers import scipy_gabrat

SCENES = (72, 96), (251, 257), (667, 1000), (4000, 6000)


def scene_and_mask(rows, columns):
    """Noise with equal energy in each octave, in colour, and a disk of 1/16 of the width."""
    rng = np.random.default_rng(0)
    scene = np.full((rows, columns, 3), 0.45, np.float32)
    for side in (2, 4, 8, 16, 32):
        coarse = rng.normal(0, 0.03, (rows // side, columns // side, 3)).astype(np.float32)
        scene += cv2.resize(coarse + 2 * coarse[..., :1], (columns, rows))
    y, x = np.ogrid[:rows, :columns]
    mask = np.hypot(y - 0.4 * rows, x - 0.6 * columns) < columns / 32
    scene[mask] = (0.6, 0.3, 0.2)
    return np.uint8(255 * scene.clip(0, 1)), mask


@case("target.distinctness", *SCENES[1:])
def distinctness(shape):
    scene, mask = scene_and_mask(*shape)
    yield size(shape), partial(target.distinctness, scene, mask)
    yield "pyFFTW and OpenCV", partial(scene_peers.distinctness(shape), scene, mask)


@case("target.distinctness_table", 2, 10)
def table(count):
    folder, (scene, mask) = scratch(), scene_and_mask(667, 1000)
    Image.fromarray(scene).save(folder / "scene.jpg")
    io.write_png(folder / "mask.png", mask)
    (folder / "list.csv").write_text("scene,mask\n" + "scene.jpg,mask.png\n" * count)
    measure = partial(target.distinctness_table, folder / "list.csv", with_vp=False)
    yield f"{count} rows of {size(mask.shape)}, without VP_T", measure
    parts = scene_peers.distinctness(mask.shape)

    def one_row():
        pixels = cv2.imread(folder / "scene.jpg", cv2.IMREAD_COLOR_RGB)
        marks = cv2.imread(folder / "mask.png", cv2.IMREAD_GRAYSCALE) > 0
        return parts(pixels, marks), scipy_gabrat(pixels[..., 1], marks)

    yield "pyFFTW and OpenCV", lambda: [one_row() for _ in range(count)]


@case("target.gabrat", *SCENES)
def gabrat(shape):
    scene, mask = scene_and_mask(*shape)
    green = scene[..., 1].copy()
    yield size(shape), partial(target.gabrat, green, mask)
    yield "SciPy, 4 angles", partial(scipy_gabrat, green, mask)


@case("target.empty_scene", *SCENES)
def empty_scene(shape):
    scene, mask = scene_and_mask(*shape)
    yield size(shape), partial(target.empty_scene, scene, mask)
    yield "OpenCV's clone", partial(scene_peers.clone, scene, mask)
    yield (
        "OpenCV's smooth fill",
        partial(cv2.inpaint, scene, mask.view(np.uint8), 3, cv2.INPAINT_TELEA),
    )
    if mask.size < 1e6:
        yield "scikit-image", partial(inpaint_biharmonic, scene, mask, channel_axis=2)


@case("target.changed_mask", *((shape, np.uint8) for shape in SCENES), (SCENES[2], np.float32))
def changed_mask(arguments):
    shape, kind = arguments
    scene, mask = scene_and_mask(*shape)
    noise = np.random.default_rng(0).integers(0, 2, scene.shape, np.uint8)
    pair = kind(scene), kind(np.where(mask[..., None], scene[::-1, ::-1], scene) ^ noise)
    yield f"{size(shape)} {kind.__name__}", partial(target.changed_mask, *pair)
    yield "OpenCV", partial(scene_peers.changed_mask, *pair)
