"""Write outlines and raw files as other programs do."""

import json

import numpy as np
import tifffile
from roifile import ROI_TYPE, ImagejRoi, roiwrite


def roi(name, left, top, right, bottom, kind="RECT"):
    if kind == "LINE":
        return ImagejRoi(name=name, roitype=ROI_TYPE.LINE, x1=left, y1=top, x2=right, y2=bottom)
    bounds = {"left": left, "top": top, "right": right, "bottom": bottom}
    return ImagejRoi(name=name, roitype=ROI_TYPE[kind], **bounds)


def write_rois(path, *rois):
    roiwrite(path, rois, name=[str(i) for i in range(len(rois))], mode="w")
    return path


def write_labelme(path, shape, *shapes, picture="moth.jpg"):
    """Each shape is (label, kind, points), and optionally a dict of other keys."""
    drawn = [
        {"label": label, "shape_type": kind, "points": points, "group_id": None, **dict(*more)}
        for label, kind, points, *more in shapes
    ]
    size = {"imageHeight": shape[0], "imageWidth": shape[1]}
    path.write_text(json.dumps({"shapes": drawn, "imagePath": picture, **size}))
    return path


def write_dng(path, linear):
    """A 12-bit Bayer mosaic of (H, W, 3) light, from a camera that has sRGB's primaries."""
    y, x = np.indices(linear.shape[:2])
    mosaic = np.rint(256 + 3839 * linear[y, x, y % 2 + x % 2]).astype(np.uint16)
    xyz_to_rgb = [32406, -15372, -4986, -9689, 18758, 415, 557, -2040, 10570]
    tags = [
        (33421, "H", 2, (2, 2)),  # the mosaic's period
        (33422, "B", 4, (0, 1, 1, 2)),  # and its colours
        (50706, "B", 4, (1, 4, 0, 0)),  # DNG's version
        (50714, "H", 1, 256),  # black
        (50717, "H", 1, 4095),  # white
        (50721, "2i", 9, [part for value in xyz_to_rgb for part in (value, 10000)]),
        (50728, "2I", 3, (1,) * 6),  # a neutral colour
        (50778, "H", 1, 21),  # D65
    ]
    tifffile.imwrite(path, mosaic, photometric="cfa", extratags=tags, metadata=None)
