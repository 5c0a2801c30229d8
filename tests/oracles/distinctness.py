"""The formulas of docs/distinctness-model.md in float64, with no palette or sampling.

They hold for a scene that is all one kind of ground, has nothing that glows, and needs no
resampling: the target's area is that of a disc of radius 14, to within 1%.
"""

import numpy as np
from scipy import ndimage

CONES = np.array([[0.4122, 0.5364, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]])
RADIUS, FAINT = 14, 0.06


def opponent(light, mask):
    cones = np.log(light @ CONES.T / (light[~mask] @ [0.2126, 0.7152, 0.0722]).mean() + 0.15)
    long, medium, short = np.moveaxis(cones, 2, 0)
    yellow = (long + medium) / 2
    return np.stack([yellow / 0.22, (long - medium) / 0.08, (yellow - short) / 0.18], axis=2)


def gradient(values, sigma):
    """Down + i across."""
    smooth = ndimage.gaussian_filter(values, sigma, axes=(0, 1))
    down, across = (ndimage.correlate1d(smooth, [-0.5, 0, 0.5], axis) for axis in (0, 1))
    return down + 1j * across


def nearness(radii):
    return 3 * np.exp(-0.5 * (radii / 1.2) ** 2)


def whitener(points, weights, least_variance):
    mean = np.average(points, 0, weights)
    covariance = np.cov(points.T, aweights=weights, bias=True) + least_variance * np.eye(len(mean))
    return mean, np.linalg.inv(np.linalg.cholesky(covariance))


def density(place, points, weights=None):
    return np.average((1 + np.sum((points - place) ** 2, axis=1)) ** -2.0, weights=weights)


def direct_parts(light, mask, pixels_per_degree):
    colours = opponent(light, mask)
    radii = ndimage.distance_transform_edt(~mask) / RADIUS
    counted = radii > 0.2
    near = np.where(radii < 3, nearness(radii), 0)[counted]
    mean, matrix = whitener(colours[counted], 1 + near, 1)
    own, others = ((colours[where] - mean) @ matrix.T / 0.35 for where in (mask, counted))
    densities = np.array(
        [density(c, others, 1 + near) + 0.0005 * density(c, own) + 1e-5 for c in own]
    )
    pop_out = np.log1p((0.35 * np.linalg.norm(own.mean(0)) / 4.5) ** 8) / 3
    rarity = np.log(np.mean(densities ** (-1.3 / 2))) / 1.3 + pop_out

    fine, coarse = gradient(colours, 0.7), gradient(colours, 0.15 * RADIUS)
    grain = fine[..., 0] ** 2 / (abs(fine[..., 0]) + 1e-12)
    aligned = abs(grain[~mask].mean()) / abs(fine[~mask, 0]).mean()
    clutter = np.log1p((1 - aligned) * abs(fine[~mask]).mean(0) / FAINT).mean()

    def described(means):
        edges = means[:, :2] + FAINT
        return np.hstack([5 * np.log(edges), 5 * means[:, 2:4] / edges[:, :1], means[:, 4:]])

    planes = np.dstack([abs(fine[..., 0]), abs(coarse[..., 0]), grain.real, grain.imag, colours])
    disc = np.hypot(*np.ogrid[-13:14, -13:14]) < RADIUS - 0.4
    centres = np.zeros_like(mask)
    centres[RADIUS:-RADIUS:3, RADIUS:-RADIUS:3] = True
    centres &= radii > 1.2
    windows = (planes[y - 13 : y + 14, x - 13 : x + 14] for y, x in np.argwhere(centres))
    patches = described(np.array([window[disc].mean(0) for window in windows]))
    weights = 1 + nearness(radii[centres] - 0.2)
    usual, patch_matrix = whitener(patches, weights, 0.05)
    offset = described(planes[mask].mean(0)[None])[0] - usual
    scores = patch_matrix @ offset
    look_alikes = np.log(density(scores / 0.7, (patches - usual) @ patch_matrix.T / 0.7, weights))
    scores[:2] *= np.where(scores[:2] < 0, 0.5, 1)

    outline = mask & ~ndimage.binary_erosion(mask)
    normals = np.exp(1j * np.angle(gradient(mask * 1.0, 0.1 * RADIUS)[outline]))
    edges = (coarse[outline] / normals[:, None]) @ matrix.T
    along, crossing = (np.linalg.norm(e, axis=1) + 0.00175 for e in (edges.real, edges.imag))

    backdrop = np.average(colours[counted], 0, near)
    contrast = np.dstack([colours - backdrop, mask]) * mask[..., None]
    resolved = ndimage.gaussian_filter(contrast, 0.02 * pixels_per_degree, axes=(0, 1))
    return {
        "colour_rarity": rarity,
        "pattern_difference": np.log1p(np.mean(scores[:4] ** 2) * np.exp(1 - rarity)),
        "clutter": clutter,
        "outline_disruption": np.mean(crossing / (along + crossing)),
        "size": -np.log(pixels_per_degree**2 / mask.sum() + 1 / 16),
        "look_alikes": look_alikes / 4,
        "busyness": offset[0] / 5,
        "acuity": np.log(np.sum(resolved**2) / np.sum(contrast**2)),
        "eccentricity": 0,
    }
