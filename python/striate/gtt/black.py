"""Black projection and the apodized metric (the paper's section 3.1.3), for any sampled jet.

A profile is "black" if the filters measure it as zero. Profiles with the same jet differ only in
their black parts, so that is where modes are sought. The apodized metric is a Euclidean distance
that weighs each sample by a Gaussian aperture.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_numbers
from striate.gtt.geometry import APERTURE, FILTERS, SIGMA

MEASURES = FILTERS * np.array([[1], [1], [SIGMA]])
"""The filters for m0, m1 and σ·m2, in which the canonical jet is (0, cos θ, sin θ)."""


@dataclass(frozen=True, eq=False)
class BlackSpace:
    """Coordinates for what a set of filters cannot see, in which the apodized metric is Euclidean.

    Attributes
    ----------
    projection : ndarray, (samples, samples - filters)
        ``values @ projection`` are the coordinates of the values' black part.
    basis : ndarray, (samples - filters, samples)
        The black profile of each coordinate.
    carriers : ndarray, (filters, samples)
        The sum of filters that measures to each unit jet.
    """

    projection: NDArray[np.float64]
    basis: NDArray[np.float64]
    carriers: NDArray[np.float64]

    @classmethod
    def of(cls, filters: NDArray[np.float64], aperture: NDArray[np.float64]) -> BlackSpace:
        """Return the black space of the rows of `filters`, under the weights `aperture`."""
        root = np.sqrt(aperture)
        # QR, unlike the SVD, has one answer, so that coordinates agree between machines.
        null = np.linalg.qr((filters / root).T, mode="complete")[0][:, len(filters) :]
        carriers = np.linalg.pinv(filters).T.astype(np.float64)
        blacken = np.eye(len(root)) - filters.T @ carriers
        return cls((blacken * root) @ null, null.T / root, carriers)

    def restore(self, coordinates: ArrayLike, jets: ArrayLike) -> NDArray[np.float64]:
        """Return the values that have these black coordinates and measure to these jets."""
        return np.asarray(np.matmul(coordinates, self.basis) + np.matmul(jets, self.carriers))


@checked
def apodized_distance(
    first: ArrayLike, second: ArrayLike, aperture: ArrayLike = APERTURE
) -> NDArray[np.float64]:
    """Return the paper's normalised distance between profiles, along their last axis.

    It is the apodized distance divided by the mean of the two apodized lengths (section 4).

    Examples
    --------
    >>> from striate import gtt
    >>> step = gtt.icon(0.0, "range")
    >>> print(gtt.apodized_distance(step, 3 * step).round(6))
    1.0
    """
    a, b, aperture = (
        as_numbers(values, name).astype(np.float64)
        for name, values in {"first": first, "second": second, "aperture": aperture}.items()
    )
    if not a.shape[-1:] == b.shape[-1:] == aperture.shape != ():
        raise ValueError(
            f"first and second must end in an axis as long as the aperture, but the shapes are "
            f"{a.shape}, {b.shape} and {aperture.shape}"
        )
    gap, *lengths = (np.sqrt(np.matmul(values**2, aperture)) for values in (a - b, a, b))
    return np.asarray(2 * gap / np.maximum(sum(lengths), np.finfo(np.float64).tiny))
