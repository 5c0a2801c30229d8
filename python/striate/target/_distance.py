"""How a target's distinctness falls as the observer steps back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._core import target as core
from striate._light import Encoding
from striate.target._defects import stored_values
from striate.target._measure import distinctness
from striate.target._model import PARTS, DistinctnessModel
from striate.target._viewing import Fixation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DEFAULT_MULTIPLES = (1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32)


@dataclass(frozen=True, eq=False)
class DistanceSeries:
    """One target's distinctness at several viewing distances.

    Attributes
    ----------
    distances, pixels_per_degree, scores : ndarray, (n,)
    parts : dict
        Each part's values, (n,). Only ``size`` and ``acuity`` depend on the distance.
    """

    distances: NDArray[np.float64]
    pixels_per_degree: NDArray[np.float64]
    scores: NDArray[np.float64]
    parts: dict[str, NDArray[np.float64]]

    def __repr__(self) -> str:
        pairs = zip(self.distances, self.scores, strict=True)
        return f"DistanceSeries({', '.join(f'{far:g}: {score:+.2f}' for far, score in pairs)})"

    @property
    def rows(self) -> list[dict[str, float]]:
        """The same as a table, for `striate.io.write_table` or a data frame."""
        columns = {
            "distance": self.distances,
            "pixels_per_degree": self.pixels_per_degree,
            "distinctness": self.scores,
            **self.parts,
        }
        rows = np.column_stack(list(columns.values())).tolist()
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def plot(self) -> Figure:
        """Draw the score against the distance."""
        from striate.plot import draw_distance_series

        return draw_distance_series(self.distances, self.scores)


@checked
def distance_series(
    scene: ArrayLike,
    mask: ArrayLike,
    distances: Sequence[float] | None = None,
    *,
    seen_from: float = 1,
    fixation: Fixation | None = None,
    encoding: Encoding | None = None,
    white: float | None = None,
    pixels_per_degree: float | None = None,
    surround: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    model: DistinctnessModel | None = None,
    threads: int | None = None,
) -> DistanceSeries:
    """Score a target from several viewing distances. The score never rises with distance.

    The target gets smaller, and the eye blurs away its pattern. Haze is not modelled.

    Parameters
    ----------
    scene, mask
        As for `distinctness`.
    distances : sequence of float, optional
        In the unit of `seen_from`. The default runs from 1 to 32 times that.
    seen_from : float
        The distance at which the scene has `pixels_per_degree`, in any unit. With the default of 1,
        `distances` are multiples of it.
    fixation, encoding, white, pixels_per_degree, surround, ignore, model, threads
        As for `distinctness`. A surround in degrees is taken at `seen_from`.

    Examples
    --------
    >>> mask = np.hypot(*np.ogrid[-100:100, -150:150]) < 8
    >>> series = distance_series(np.where(mask, 0.1, 0.8), mask, [1, 4, 16])
    >>> bool((np.diff(series.scores) < 0).all())
    True
    """
    if not 0 < seen_from < np.inf:
        raise ValueError(f"seen_from must be a distance above 0, not {seen_from}")
    given = np.multiply(_DEFAULT_MULTIPLES, seen_from) if distances is None else distances
    away = np.ravel(np.asarray(given, np.float64))
    if not (away.size and np.isfinite(away).all() and away.min() > 0):
        raise ValueError(f"distances must be one or more numbers above 0, not {distances}")
    if pixels_per_degree is None:
        pixels_per_degree = max(stored_values(scene, "scene").shape[:2]) / core.DEFAULT_DEGREES
    in_degrees = surround is not None and np.ndim(surround) == 0
    multiples = away / seen_from
    results = [
        distinctness(
            scene,
            mask,
            fixation=fixation,
            encoding=encoding,
            white=white,
            pixels_per_degree=pixels_per_degree * multiple,
            surround=np.asarray(surround) / multiple if in_degrees else surround,
            ignore=ignore,
            model=model,
            threads=threads,
        )
        for multiple in multiples
    ]
    parts = {part: np.array([result.parts[part] for result in results]) for part in PARTS}
    scores = np.array([result.score for result in results])
    return DistanceSeries(away, pixels_per_degree * multiples, scores, parts)
