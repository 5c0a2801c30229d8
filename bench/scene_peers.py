"""Distinctness, clones and changed pixels, as a skilled user would write them on OpenCV."""

import cv2
import numpy as np

import peers
from features_peer import fast_side
from target_peers import scipy_gabrat

LEVELS = np.arange(256, dtype=np.float32) / 255
LIGHT = np.where(LEVELS <= 0.04045, LEVELS / 12.92, ((LEVELS + 0.055) / 1.055) ** 2.4)
CONES = np.float32([[0.4122, 0.5364, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]])
OPPONENT = np.float32(
    [[0.5, 0.5, 0], [1, -1, 0], [0.5, 0.5, -1]] / np.array([[0.22], [0.08], [0.18]])
)
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def colour_rarity(colours, inside):
    """The surround's colours are merged in cells, as Striate's are."""
    every = colours.reshape(-1, 3)
    covariance, mean = cv2.calcCovarMatrix(
        every, None, cv2.COVAR_NORMAL | cv2.COVAR_ROWS | cv2.COVAR_SCALE
    )
    whiten = np.linalg.inv(0.35 * np.linalg.cholesky(covariance + np.eye(3)))
    white = cv2.transform(colours, np.c_[whiten, -whiten @ mean[0]])
    counts = cv2.calcHist([white], [0, 1, 2], np.uint8(~inside), [64] * 3, [-16, 16] * 3)
    cells = np.flatnonzero(counts)
    points = np.float32(np.unravel_index(cells, counts.shape)) / 2 - 15.75
    own = white[inside]
    spread = own @ (-2 * points) + (points**2).sum(axis=0) + ((own**2).sum(axis=1) + 1)[:, None]
    density = (1 / (spread * spread)) @ (counts.take(cells) / counts.sum())
    return np.log(np.mean(density**-0.65)) / 1.3


def distinctness(shape):
    """The five parts of a uint8 scene, at a size that transforms quickly, with no maps."""
    working = tuple(fast_side(round(500 * side / max(shape))) for side in shape)
    bank = peers.pyfftw_energy(working, wavelengths=(6, 12), orientations=4, degrees=45)

    def resized(image):
        return cv2.resize(image, working[::-1], interpolation=cv2.INTER_AREA)

    def parts(scene, mask):
        light, inside = resized(cv2.LUT(scene, LIGHT)), resized(mask.view(np.uint8)) > 0
        cones = cv2.transform(light, np.c_[CONES / cv2.mean(light)[1], [0.15] * 3])
        colours = cv2.transform(cv2.log(cones), OPPONENT)
        around = np.uint8(cv2.dilate(inside.view(np.uint8), np.ones((17, 17))) == 0)
        clutter = oddness = outline = 0
        for index, channel in enumerate(cv2.split(colours)):
            energies = bank(channel)
            means = np.reshape([cv2.mean(energy, around)[0] for energy in energies], (2, 4))
            clutter += np.log1p(means.min(axis=1) / 0.02).mean() / 3
            outline += scipy_gabrat(channel, inside) / 3
            for energy in energies[:4] if index == 0 else ():
                mean, spread = cv2.meanStdDev(
                    cv2.log(cv2.blur(energy, (25, 25)) + 0.02), mask=around
                )
                offset = np.log(energy[inside].mean() + 0.02) - mean.item()
                oddness += offset**2 / (spread.item() ** 2 + 0.01) / 4
        return colour_rarity(colours, inside), oddness, clutter, outline, np.log(mask.mean())

    return parts


def clone(scene, mask):
    """The nearby place whose border matches best, blended in by Poisson's equation."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    box = np.s_[top - 5 : top + height + 5, left - 5 : left + width + 5]
    reach = 3 * max(width, height) // 2 + 24
    near = np.s_[
        max(top - reach, 0) : top + height + reach, max(left - reach, 0) : left + width + reach
    ]
    costs = cv2.matchTemplate(scene[near], scene[box], cv2.TM_SQDIFF, mask=np.uint8(~mask[box]))
    y, x = top - 5 - near[0].start, left - 5 - near[1].start
    costs[max(y - height, 0) : y + height, max(x - width, 0) : x + width] = np.inf
    y, x = np.unravel_index(costs.argmin(), costs.shape)
    source, empty = scene[near][y : y + height + 10, x : x + width + 10], scene.copy()
    centre = (width + 10) // 2, (height + 10) // 2
    wider = cv2.dilate(255 * np.uint8(mask[box]), np.ones((9, 9)))  # OpenCV erodes it by 3
    empty[box] = cv2.seamlessClone(source, scene[box], wider, centre, cv2.NORMAL_CLONE)
    return empty


def changed_mask(scene, empty):
    red, green, blue = cv2.split(cv2.absdiff(scene, empty))
    difference = cv2.max(cv2.max(red, green), blue)
    step = int(np.sqrt(difference.size / 1024)) | 1
    least = max(8 * np.median(difference[::step, ::step]), 0.08 * difference.max())
    changed = np.asarray(cv2.threshold(difference, least, 1, cv2.THRESH_BINARY)[1], np.uint8)
    left, top, width, height = cv2.boundingRect(changed)
    box = changed[top : top + height, left : left + width]
    padded = cv2.copyMakeBorder(box, 3, 3, 3, 3, cv2.BORDER_CONSTANT)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, CROSS, iterations=2)
    filled = np.uint8(cv2.floodFill(closed, None, (0, 0), 2)[1] != 2)
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(filled, connectivity=4)
    areas = statistics[:, cv2.CC_STAT_AREA] * (np.arange(len(statistics)) > 0)
    box[:] = (areas > areas.max() / 20)[labels[3:-3, 3:-3]]
    return changed.view(bool)
