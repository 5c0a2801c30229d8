"""Make a folder of outlined photographs, and rank its moths: demo_camouflage.py FOLDER."""

import sys
from pathlib import Path

import numpy as np
import roifile
import skimage.data
import skimage.draw
from PIL import Image

from striate import camouflage

TURN = np.linspace(0, 2 * np.pi, 80, endpoint=False)
WINGS = np.c_[1.5 * np.cos(TURN), np.sin(TURN)] * (26 + 7 * np.cos(4 * TURN + np.pi))[:, None]
CARD = np.array([(15, 440), (85, 440), (85, 497), (15, 497)])
BAR = np.array([(110, 480), (210, 480)])
GROUNDS = {"grass": (0.55, 0.8, 0.35), "gravel": (0.85, 0.75, 0.6)}


def outline(name, points, kind=roifile.ROI_TYPE.POLYGON):
    """What ImageJ's ROI Manager would save."""
    roi = roifile.ImagejRoi.frompoints(np.int32(points), name=name)
    roi.roitype = kind
    return roi


def write_photograph(folder, ground):
    """Three moths: one cut from each kind of ground, and a plain one."""
    cloths = {
        name: getattr(skimage.data, name)()[..., None] / 255 * tint
        for name, tint in GROUNDS.items()
    }
    picture = cloths[ground].copy()
    cloths["plain"] = np.full_like(picture, (0.55, 0.35, 0.25))
    outlines = [
        outline("grey card 18%", CARD),
        outline("scale bar 50 mm", BAR, roifile.ROI_TYPE.POLYLINE),
    ]
    for (name, cloth), centre in zip(
        cloths.items(), [(120, 130), (380, 190), (260, 340)], strict=True
    ):
        inside = skimage.draw.polygon(*(WINGS + centre).T[::-1])
        picture[inside] = cloth[::-1][inside]
        outlines.append(outline(f"{name} moth", WINGS + centre + 1))
    picture[skimage.draw.polygon(*CARD.T[::-1])] = 0.46
    picture[477:483, 110:210] = 1
    Image.fromarray(np.uint8(255 * picture)).save(folder / f"{ground}.jpg", quality=95)
    roifile.roiwrite(folder / f"{ground}.zip", outlines, mode="w")


def main(folder="demo"):
    moths = Path(folder, "moths")
    moths.mkdir(parents=True, exist_ok=True)
    for ground in GROUNDS:
        write_photograph(moths, ground)
    table = Path(folder, "moths.csv")
    study = camouflage.study(moths, table, camouflage.Settings(distance=1))
    for row in study.rows:
        print(f"{row['rank']}  {row['distinctness']:+.2f}  {row['target']} on {row['photograph']}")
    print(f"see {table.with_suffix('.html')}")


if __name__ == "__main__":
    main(*sys.argv[1:])
