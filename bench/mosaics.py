"""Mosaics of real textures, and the k-means peer that `regions` is compared with."""

import numpy as np
import skimage.data
from scipy.ndimage import gaussian_filter
from skimage.color import rgb2lab
from skimage.transform import rescale
from sklearn.cluster import KMeans

import striate

SIDE = 256


def grey_textures():
    """Five from scikit-image's three photographs of textures."""
    brick, grass, gravel = (getattr(skimage.data, n)() / 255 for n in ("brick", "grass", "gravel"))
    return [brick, grass, gravel, brick.T, rescale(gravel, 0.5, anti_aliasing=True)]


def voronoi(rng, count):
    """Labels of `count` convex pieces, none smaller than 0.4 of an equal share."""
    y, x = np.mgrid[:SIDE, :SIDE]
    while True:
        centres = rng.uniform(0, SIDE, (count, 2))
        labels = np.argmin([np.hypot(y - row, x - column) for row, column in centres], axis=0)
        if np.bincount(labels.ravel(), minlength=count).min() > 0.4 * SIDE**2 / count:
            return labels


def mosaic(seed, textures):
    """(image, labels): two to five of the textures, each cut at a random place."""
    rng = np.random.default_rng(seed)
    labels = voronoi(rng, min(2 + seed % 4, len(textures)))
    image = np.zeros((SIDE, SIDE, *textures[0].shape[2:]), np.float32)
    for label, chosen in enumerate(rng.permutation(len(textures))[: labels.max() + 1]):
        top, left = rng.integers(np.subtract(textures[chosen].shape[:2], SIDE - 1))
        piece = labels == label
        image[piece] = textures[chosen][top : top + SIDE, left : left + SIDE][piece]
    return image, labels


def k_means_variants(image, count):
    """Labels of every fourth pixel, from standardised, smoothed energy and colour.

    There is one result for each of two smoothings and three weights of colour.
    """
    colour = rgb2lab(image) if image.ndim == 3 else image[..., None]
    energy = striate.LogGaborBank().energy(image).reshape(-1, SIDE, SIDE)
    maps = np.concatenate([energy, np.moveaxis(colour, -1, 0)])
    pooled = maps.reshape(-1, SIDE // 4, 4, SIDE // 4, 4).mean(axis=(2, 4))
    for sigma in (2, 4):
        features = gaussian_filter(pooled, (0, sigma, sigma)).reshape(len(maps), -1).T
        features = (features - features.mean(axis=0)) / features.std(axis=0)
        for weight in (1, 3, 6):
            weights = np.where(np.arange(len(maps)) < len(energy), 1, weight)
            yield KMeans(count, n_init=3, random_state=0).fit_predict(features * weights)
