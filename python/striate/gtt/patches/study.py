"""The result of a maximum-likelihood study of patches."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate import io
from striate.gtt.black import apodized_distance
from striate.gtt.patches.disk import APERTURE, FILTERS, TERMS, as_samples, as_squares
from striate.gtt.patches.shapes import bif_labels, canonical_jets
from striate.gtt.support import FEW_IMAGES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FORMAT = ("patch study", 1)


@dataclass(frozen=True, eq=False, repr=False)
class PatchStudy:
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
    """

    order: int
    grid: tuple[int, ...]
    shapes: NDArray[np.float64]
    patches: NDArray[np.float64]
    effective_images: NDArray[np.float64]
    leading_images: NDArray[np.int64]
    counts: NDArray[np.int64]
    converged: NDArray[np.bool_]
    bif_shares: NDArray[np.float64]
    drawn: int
    images: tuple[str, ...]
    skipped: tuple[str, ...]

    @property
    def mean(self) -> NDArray[np.float64]:
        """The mean of the repeats, (cells, 19, 19)."""
        return np.asarray(self.patches.mean(axis=0))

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
        first, second = np.triu_indices(len(self.patches), 1)
        squares = self.distance(self.patches[first], self.patches[second]) ** 2
        return float(np.sqrt(squares.mean())) if squares.size else np.nan

    @property
    def fragile(self) -> NDArray[np.bool_]:
        """The cells whose modes rest on fewer than five effective images."""
        return np.asarray(self.effective_images.mean(axis=0) < FEW_IMAGES)

    @staticmethod
    def distance(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
        """Return the normalised apodized distance between (..., 19, 19) patches."""
        return apodized_distance(as_samples(first), as_samples(second), APERTURE)

    def __repr__(self) -> str:
        repeats, cells = self.counts.shape
        origin = f"{len(self.images)} images" if self.images else "noise"
        return (
            f"PatchStudy({origin}, order {self.order}, {repeats} x {self.drawn // repeats} "
            f"patches, {self.fragile.sum()} of {cells} cells rest on few images)"
        )

    def plot(self) -> Figure:
        """Draw the atlas: each cell's patch, its basic image feature and its effective images."""
        from striate.plot.patches import draw_atlas

        return draw_atlas(self)

    def save(self, path: io.PathLike) -> None:
        """Write a versioned ``.npz`` file, which `load` reads."""
        io.save_arrays(path, *_FORMAT, {f.name: getattr(self, f.name) for f in fields(self)})

    @classmethod
    def load(cls, path: io.PathLike) -> PatchStudy:
        """Read what `save` wrote."""
        saved: dict[str, Any] = dict(io.load_arrays(path, *_FORMAT))
        saved.update({name: int(saved[name]) for name in ("order", "drawn")})
        saved.update({name: tuple(saved[name].tolist()) for name in ("grid", "images", "skipped")})
        return cls(*(saved[field.name] for field in fields(cls)))
