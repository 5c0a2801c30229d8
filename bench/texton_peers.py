"""Icons, patches and dead leaves, on NumPy, SciPy and OpenCV."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import linprog
from scipy.spatial import KDTree

from mode_peer import numpy_mode
from striate import jet
from striate.gtt.patches import disk
from study_peer import quad_tree


def icon_filters(sigma):
    """The 15 rows that take a flattened icon to its jet."""
    radius = int(np.ceil(4 * sigma))
    impulses = np.eye((2 * radius + 1) ** 2, dtype=np.float32).reshape(-1, *[2 * radius + 1] * 2)
    return jet(impulses, sigma, 4)[..., radius, radius].T


def least_range(filters, wanted):
    """The farthest that values within [-1, 1] reach along a jet: the programme's small form."""
    count, unit = filters.shape[1], np.abs(wanted).max()
    cost, bounds = np.r_[np.zeros(count), -1], [(-1, 1)] * count + [(0, None)]
    best = linprog(cost, A_eq=np.c_[filters, -wanted / unit], b_eq=0 * wanted, bounds=bounds).x
    return best[:-1] * unit / best[-1]


def least_variation(filters, icons):
    """Striate's primal-dual steps, from (n, side, side) icons, on as many as stay in cache."""
    if len(icons) > 32:
        return np.concatenate(
            [least_variation(filters, icons[i : i + 32]) for i in range(0, len(icons), 32)]
        )
    side, basis = icons.shape[-1], np.linalg.qr(filters.T)[0]
    icons = np.ascontiguousarray(icons.transpose(1, 2, 0))
    scale = np.abs(np.diff(icons, axis=0)).sum(axis=(0, 1)) + np.abs(np.diff(icons, axis=1)).sum(
        axis=(0, 1)
    )
    scale = scale / side + 1e-30
    icons /= scale
    flow, slope = np.zeros((2, 2, *icons.shape), np.float32)
    for step in np.geomspace(1, 0.003, side, dtype=np.float32).repeat(40):
        move = flow[0] + flow[1]
        move[1:] -= flow[0, :-1]
        move[:, 1:] -= flow[1, :, :-1]
        move -= (basis @ (basis.T @ move.reshape(side * side, -1))).reshape(move.shape)
        ahead = (icons + 2 * step * move) / (8 * step)
        icons += 1.8 * step * move
        np.subtract(ahead[1:], ahead[:-1], out=slope[0, :-1])
        np.subtract(ahead[:, 1:], ahead[:, :-1], out=slope[1, :, :-1])
        aim = flow + slope
        aim *= 1.8 / np.sqrt(np.maximum(aim[0] * aim[0] + aim[1] * aim[1], 1))
        flow *= -0.8
        flow += aim
    return (icons * scale).transpose(2, 0, 1)


def icon_solver(sigma, norm):
    """From (n, 15) jets to (n, side * side) icons."""
    filters = icon_filters(sigma)
    side, units = (
        round(filters.shape[1] ** 0.5),
        np.float32(np.linalg.pinv(np.float64(filters[1:])).T),
    )

    def solve(jets):
        if norm == "range":
            icons = np.array([least_range(filters[1:], one[1:]) for one in jets])
        else:
            icons = jets[:, 1:] @ units
        if norm == "total-variation":
            icons = least_variation(filters, icons.reshape(-1, side, side)).reshape(len(jets), -1)
        return icons + (jets[:, 0] - icons @ filters[0])[:, None]

    return solve


def iconize(shape, sigma, norm):
    """Each pixel's place in its icon is found beforehand, and jets are taken at the sites only."""
    filters, solve, radius = icon_filters(sigma), icon_solver(sigma, norm), int(np.ceil(4 * sigma))
    side, step = 2 * radius + 1, 4 * sigma
    rows = enumerate(np.arange(0, shape[0] + step / 2, step * 0.866))
    sites = [
        (y, x) for i, y in rows for x in np.arange(i % 2 * step / 2, shape[1] + step / 2, step)
    ]
    sites = np.minimum(np.rint(sites), np.subtract(shape, 1)).astype(int)
    pixels = np.indices(shape).reshape(2, -1).T
    nearest = KDTree(sites).query(pixels)[1]
    places = nearest * side * side + (pixels - sites[nearest] + radius) @ [side, 1]

    def run(image):
        padded = cv2.copyMakeBorder(image, *[radius] * 4, cv2.BORDER_REFLECT)
        patches = sliding_window_view(padded, (side, side))[*sites.T].reshape(len(sites), -1)
        return solve(patches @ filters.T).take(places).reshape(shape)

    return run


def read_patches(level, places, angles, handedness):
    (u, v), cos, sin = disk.OFFSETS, np.cos(angles)[:, None], np.sin(angles)[:, None]
    v = handedness[:, None] * v
    x, y = places[:, :1] + u * cos - v * sin, places[:, 1:] + u * sin + v * cos
    return cv2.remap(level, x, y, cv2.INTER_LINEAR)


def patch_modes(images, count, cells):
    """Patches turned to their gradients, in equal cells of polarity alone, and each cell's mode."""
    rng, (_, filters, projection, _) = np.random.default_rng(0), disk.basis(2)
    parts = []
    for pixels in images:
        levels = quad_tree(pixels, rng)
        for level in levels:
            share = round(count / len(images) * level.size / sum(one.size for one in levels))
            for size in np.diff([*range(0, share, 1024), share]):
                places = np.float32(
                    rng.uniform(9.1, np.subtract(level.shape[::-1], 10.1), (size, 2))
                )
                ones = np.ones(size, np.float32)
                _, gx, gy, _, axial, diagonal = (
                    filters @ read_patches(level, places, 0 * ones, ones).T
                )
                uphill = np.arctan2(gy, gx)
                twist = np.sin(np.arctan2(diagonal, axial) - 2 * uphill)
                patches = read_patches(level, places, uphill, np.copysign(ones, twist))
                jets = patches @ filters.T
                strength = np.linalg.norm(jets[:, 1:], axis=1, keepdims=True)
                parts.append(
                    (((patches - jets[:, :1]) / strength) @ projection, jets[:, 3] / strength[:, 0])
                )
    coordinates, polarity = map(np.concatenate, zip(*parts, strict=True))
    return [numpy_mode(coordinates[cell]) for cell in np.array_split(polarity.argsort(), cells)]


def dead_leaves(shape):
    rng, size, (low, high) = np.random.default_rng(0), 3 * np.array(shape), (24, 600)
    count = int(5 * np.prod(size + 2 * high) / (2 * np.pi * low**2 * np.log(high / low)))
    radii, centres = (
        rng.uniform(high**-2, low**-2, count) ** -0.5,
        rng.uniform(-high, size + high, (count, 2)),
    )
    seen = (np.abs(centres - size / 2) < size / 2 + radii[:, None]).all(axis=1)
    leaves = np.rint(np.c_[centres[:, ::-1], radii, rng.uniform(25, 230, count)][seen]).astype(int)
    scene = np.full(size, 128, np.uint8)
    for x, y, radius, grey in leaves.tolist():
        cv2.circle(scene, (x, y), radius, grey, -1)
    blurred = cv2.GaussianBlur(scene, (0, 0), 2.38)[1::3, 1::3]
    return blurred / np.float32(255) + 0.002 * rng.standard_normal(shape, np.float32)
