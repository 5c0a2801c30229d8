"""`striate camouflage` on thirty 24-megapixel JPEGs, beside decoding them, on two cores."""

import subprocess
import sys
import tempfile
from pathlib import Path

from harness import peak_gigabytes, race, row, table  # isort: skip

import cv2
import numpy as np
import roifile
import skimage.data

PHOTOGRAPHS, SHAPE = 30, (4000, 6000)
DECODERS = {
    "Pillow": "from PIL import Image\nread = lambda path: Image.open(path).load()",
    "simplejpeg": "import simplejpeg\nread = lambda p: simplejpeg.decode_jpeg(p.read_bytes())",
}
DECODE = """
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
{decoder}
for _ in ThreadPoolExecutor(2).map(lambda path: read(path) is None, Path({folder!r}).glob("*.jpg")):
    pass
"""
STUDY = """
from striate.cli import main
main(["camouflage", {folder!r}, "--out", {out!r}, "--distance", "2", "--restart", "--quiet"])
"""


def outline(name, points, kind=roifile.ROI_TYPE.POLYGON):
    roi = roifile.ImagejRoi.frompoints(np.int32(points), name=name)
    roi.roitype = kind
    return roi


def write_photographs(folder):
    """Gravel with a camera's grain. Each has a moth, a grey card and a scale bar."""
    rng = np.random.default_rng(0)
    gravel = cv2.resize(np.tile(skimage.data.gravel(), (2, 3)), SHAPE[::-1]).astype(np.float32)
    gravel += rng.normal(0, 3, SHAPE).astype(np.float32)
    ground = np.uint8((gravel[..., None] * np.float32([0.6, 0.8, 0.9])).clip(0, 255))
    turn = np.linspace(0, 2 * np.pi, 60)
    card = [(200, 3300), (800, 3300), (800, 3800), (200, 3800)]
    for index in range(PHOTOGRAPHS):
        picture = np.roll(ground, 197 * index, axis=1)
        moth = rng.uniform(1500, 2800, 2) + np.c_[350 * np.cos(turn), 200 * np.sin(turn)]
        cv2.fillPoly(picture, [np.int32(moth)], rng.uniform(40, 160, 3).tolist())
        cv2.fillPoly(picture, [np.int32(card)], (118, 118, 118))
        cv2.imwrite(folder / f"{index}.jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 92])
        bar = [(1000, 3700), (1600 + 2 * index, 3700)]
        outlines = [outline("moth", moth), outline("grey card 18%", card)]
        outlines.append(outline("scale bar 30 mm", bar, roifile.ROI_TYPE.POLYLINE))
        roifile.roiwrite(folder / f"{index}.zip", outlines)


def seconds(code):
    def run():
        subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)

    return race(run, seconds=0, rounds=2)[0]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "moths")).mkdir()
        write_photographs(folder)
        study = STUDY.format(folder=str(folder), out=str(Path(scratch, "moths.csv")))
        ours = seconds(study)
        table("Thirty photographs, with start-up", "program", "seconds", "the study's time over it")
        row(f"`striate camouflage`, which peaks at {peak_gigabytes(study):.2f} GB", ours, 1)
        for name, decoder in DECODERS.items():
            theirs = seconds(DECODE.format(decoder=decoder, folder=str(folder)))
            row(f"decoding alone, by {name}", theirs, ours / theirs)
