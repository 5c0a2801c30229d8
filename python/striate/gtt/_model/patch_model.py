"""Classes of 2-D jets, from the likeness of their most likely patches."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from striate._arguments import checked
from striate._core import patches as _patches
from striate.gtt._model.likeness import form_distances
from striate.gtt._modes.patch_study import PatchStudy
from striate.gtt._sampling.disk import as_samples
from striate.gtt._sampling.jet_shapes import canonical_jets
from striate.gtt._saved import Saved

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PATCH_CLASSES = 6
"""As many as there are basic image features. The modes themselves suggest no number."""

_MOST_CLASSES = 255


@dataclass(frozen=True, eq=False, repr=False)
class PatchModel(Saved):
    """The result of `fit_patch_classes`.

    Agreements are adjusted Rand indices: 1 for the same partition, and 0 for chance.

    Attributes
    ----------
    grid, shapes
        The study's cells. A jet belongs to the cell whose centre is nearest.
    labels : ndarray of uint8, (cells,)
        Each cell's class, from 1, in order from light to dark. `classify` gives 0 to flat pixels.
    forms : ndarray, (classes, 19, 19)
        The mode in each class that is most like the others.
    bif_shares : ndarray, (classes, 7)
        The fraction of all patches that is in each class and each of `striate.bif.CLASSES`.
    bif_agreement : float
        Between the classes and basic image features, over patches.
    stability : float
        The mean agreement, over cells, with the classes from halves of the images. NaN if the
        study was not resampled.
    encoding : str
        That of the study's images, which `classify` assumes of others. See `ProfileStudy`.
    log : bool
        Whether the study was of log intensity.
    """

    grid: tuple[int, ...]
    shapes: NDArray[np.float64]
    labels: NDArray[np.uint8]
    forms: NDArray[np.float64]
    bif_shares: NDArray[np.float64]
    bif_agreement: float
    stability: float
    encoding: str
    log: bool

    _FORMAT = ("patch model", 1)
    _TUPLES = ("grid",)

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each label."""
        return "flat", *(f"class {label + 1}" for label in range(len(self.forms)))

    @cached_property
    def table(self) -> NDArray[np.uint8]:
        """The class of each small box of shapes, as the core's `shape_classes` takes them."""
        polarity, bend, twist = ((np.arange(steps) + 0.5) / steps for steps in _patches.SHAPE_TABLE)
        angles = np.arcsin(2 * polarity - 1), np.arctan2(bend, 1 - bend), np.arcsin(np.sqrt(twist))
        boxes = np.reshape(np.meshgrid(*angles, indexing="ij"), (3, -1)).T
        cosines = canonical_jets(boxes) @ canonical_jets(self.shapes).T
        return np.asarray(self.labels[cosines.argmax(axis=1)])

    def __repr__(self) -> str:
        return (
            f"PatchModel({len(self.forms)} classes, bif_agreement={self.bif_agreement:.2f}, "
            f"stability={self.stability:.2f})"
        )

    def plot(self) -> Figure:
        """Draw each class's typical form, and the cells that it has."""
        from striate.plot import draw_patch_classes

        shapes = self.shapes.reshape(*self.grid, 3)
        return draw_patch_classes(self.forms, shapes, self.labels.reshape(self.grid))


@checked
def fit_patch_classes(study: PatchStudy, classes: int = PATCH_CLASSES) -> PatchModel:
    """Group a study's cells into classes whose most likely patches are alike in form.

    Two modes are alike if some shift, turn or reflection of one resembles the other. Ward's method
    joins the likest until `classes` are left. It always gives that many, so ask `class_evidence`
    whether their borders are sharp, or are only cuts through a continuum.

    Examples
    --------
    >>> from striate import gtt
    >>> image = gtt.dead_leaves((128, 128))
    >>> study = gtt.ml_patches(image, count=3000, repeats=1, cells=(3, 2, 1))
    >>> model = gtt.fit_patch_classes(study, classes=3)
    >>> np.unique(gtt.classify(image, 3, model))
    array([1, 2, 3], dtype=uint8)
    """
    cells = len(study.shapes)
    if cells < 2:
        raise ValueError("classes need a second-order study with at least 2 cells")
    most = min(cells, _MOST_CLASSES)
    if not 2 <= operator.index(classes) <= most:
        raise ValueError(f"classes is {classes}; for this study it must be from 2 to {most}")
    distances = form_distances(study.mean)
    groups = group_cells(distances, classes)
    polarities = np.bincount(groups, study.shapes[:, 0]) / np.bincount(groups)
    groups = polarities.argsort().argsort()[groups]
    members = np.eye(classes)[groups].T
    typical = np.where(members, members @ distances, np.inf).argmin(axis=1)

    patches = members @ (study.bif_shares * study.counts.sum(axis=0)[:, None])
    halves = [half for half in study.resampled if np.isfinite(as_samples(half)).all()]
    agreements = [
        _adjusted_rand(members @ np.eye(classes)[group_cells(form_distances(half), classes)])
        for half in halves
    ]
    return PatchModel(
        grid=study.grid,
        shapes=study.shapes,
        labels=(groups + 1).astype(np.uint8),
        forms=study.mean[typical],
        bif_shares=patches / patches.sum(),
        bif_agreement=_adjusted_rand(patches),
        stability=float(np.mean(agreements)) if halves else np.nan,
        encoding=study.encoding,
        log=study.log,
    )


def group_cells(distances: NDArray[np.float64], classes: int) -> NDArray[np.intp]:
    """Return each cell's group, from 0, by Ward's method."""
    from scipy.cluster.hierarchy import cut_tree, linkage

    if classes == len(distances):
        return np.arange(classes)
    tree = linkage(distances[np.triu_indices(len(distances), 1)], "ward")
    return np.asarray(cut_tree(tree, classes)[:, 0])


def _adjusted_rand(counts: NDArray[Any]) -> float:
    """Return the agreement of two partitions, from the counts in each pair of their classes."""
    both, first, second, total = (
        float(np.sum(n * (n - 1))) for n in (counts, counts.sum(0), counts.sum(1), counts.sum())
    )
    chance = first * second / total
    room = (first + second) / 2 - chance
    return (both - chance) / room if room > 0 else 1.0
