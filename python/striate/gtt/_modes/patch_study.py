"""The result of a maximum-likelihood study of patches."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate import bif
from striate.gtt._modes.resampling import FEW_IMAGES, margin
from striate.gtt._modes.study import Study, linear_fit, rms_scatter
from striate.gtt._sampling.disk import APERTURE, FILTERS, TERMS, as_samples, as_squares
from striate.gtt._sampling.jet_shapes import bif_labels, canonical_jets
from striate.gtt.black import apodized_distance

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class PatchStudy(Study):
    """The result of `ml_patches`.

    Attributes
    ----------
    order : int
        Of the jet.
    grid : (int, int, int)
        How many parts polarity, bend and twist are cut into. Cells run in that order.
    shapes : ndarray, (cells, 3)
        Each cell's centre, in radians. Polarity runs from −π/2 (a light blob) to π/2 (a dark one),
        bend from 0 (a slope) to π/2 (a line or saddle), and twist from 0 to π/2 is the angle from
        the gradient to the direction that curves upward most.
    patches : ndarray, (repeats, cells, 19, 19)
        The most likely patch in each cell, with NaN outside its disk. Its jet is that of the
        cell's centre, with level 0, length 1, and the gradient along +x.
    resampled : ndarray, (resamples, cells, 19, 19)
        The modes of random halves of the images. NaN where a half had too few patches.
    effective_images : ndarray, (repeats, cells)
        How many images each mode rests on. Each patch of noise counts as an image.
    leading_images : ndarray, (repeats, cells)
        The image with the largest share in each mode, as an index into `images`; -1 for noise.
    counts : ndarray, (repeats, cells)
        The patches in each cell.
    converged : ndarray of bool, (repeats, cells)
        Whether each climb came to rest.
    bif_shares : ndarray, (cells, 7)
        The fraction of each cell's patches in each class of `striate.bif.CLASSES`.
    drawn : int
        The patches read in all repeats. Those not in `counts` were clipped or flat.
    images, skipped : tuple of str
        The names of the images used, and why any others were not.
    encoding : str
        "srgb" if all the images were, "linear" if all were 8-bit and linear, and otherwise empty.
    method, log
        As given to `ml_patches`.
    """

    order: int
    grid: tuple[int, ...]
    shapes: NDArray[np.float64]
    patches: NDArray[np.float64]
    bif_shares: NDArray[np.float64]
    resampled: NDArray[np.float64]
    method: str = "published"
    log: bool = False

    _FORMAT = ("patch study", 2)
    _TUPLES = ("grid", "images", "skipped")

    @property
    def mean(self) -> NDArray[np.float64]:
        """The mean of the repeats, (cells, 19, 19)."""
        return np.asarray(self.patches.mean(axis=0))

    @property
    def margin(self) -> NDArray[np.float64]:
        """Half-widths of 95% intervals about `mean`, from resampling whole images; else NaN."""
        return margin(self.mean, self.resampled, len(self.images))

    @property
    def null(self) -> NDArray[np.float64]:
        """The nearest modes that a Gaussian process could have: those linear in the jet."""
        return as_squares(linear_fit(canonical_jets(self.shapes), as_samples(self.mean)))

    @property
    def variance_icons(self) -> NDArray[np.float64]:
        """The patch of least variance in each cell, which is white noise's mode."""
        derivatives = slice(1, TERMS[self.order])
        icons = canonical_jets(self.shapes)[:, derivatives] @ np.linalg.pinv(FILTERS[derivatives]).T
        return as_squares(icons - (icons @ FILTERS[0])[:, None])

    @property
    def bif_labels(self) -> NDArray[np.uint8]:
        """The basic image feature of each cell's centre."""
        return bif_labels(canonical_jets(self.shapes))

    @property
    def straightness(self) -> NDArray[np.float64]:
        """How nearly each mean patch varies along one direction only: 1 if so, 0 for a round blob.

        It is the coherence of the gradients under the aperture.
        """
        dy, dx = np.gradient(self.mean, axis=(1, 2))
        squares = as_samples(np.nan_to_num(dx + 1j * dy)) ** 2
        return np.asarray(np.abs(squares @ APERTURE) / (np.abs(squares) @ APERTURE))

    @property
    def scatter(self) -> float:
        """The RMS normalised distance between repeats. They share images, so it flatters."""
        return rms_scatter(self.patches, self.distance)

    @staticmethod
    def distance(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
        """Return the normalised apodized distance between (..., 19, 19) patches."""
        return apodized_distance(as_samples(first), as_samples(second), APERTURE)

    def __repr__(self) -> str:
        repeats, cells = self.counts.shape
        return (
            f"PatchStudy({self.origin}, order {self.order}, {repeats} x {self.drawn // repeats} "
            f"patches, {self.fragile.sum()} of {cells} cells rest on few images)"
        )

    def plot(self) -> Figure:
        """Draw the atlas: each cell's patch, its basic image feature and its effective images."""
        from striate.plot import draw_patch_atlas

        return draw_patch_atlas(
            self.mean.reshape(*self.grid, *self.mean.shape[1:]),
            self.shapes.reshape(*self.grid, 3),
            self.bif_labels.reshape(self.grid),
            bif.CLASSES,
            self.effective_images.mean(axis=0).reshape(self.grid),
            FEW_IMAGES,
        )

    @classmethod
    def _decoded(cls, saved: dict[str, Any]) -> dict[str, Any]:
        return {"resampled": saved["patches"][:0]} if saved["format_version"] == 1 else {}
