"""A scene and its empty scene, made ready for the functions that compare the two."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arrays import thread_count
from striate._core import target as core
from striate.target._defects import (
    FILL_CODES,
    LOW_CODES,
    mended,
    stored_values,
    stuck_points,
    without_gaps,
)
from striate.target._matching import Floats, compact_change, matched
from striate.target._viewing import Mask, Viewing, box_around, marks

ViewedPair = tuple[NDArray[Any], NDArray[Any], NDArray[np.uint8] | None]

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_MOST_GAIN = 8  # three stops; a larger factor between the two is a change of units
_LEAST_SIDE = 16  # smaller pictures hold too little to match


def as_grey(picture: NDArray[Any]) -> NDArray[Any]:
    """Return a colour picture's luminance, or a grey one as it is."""
    return picture @ _LUMINANCE if picture.ndim == 3 else picture


class Pair(NamedTuple):
    """Two pictures that are alike but for the target."""

    scene: NDArray[Any]
    empty: NDArray[Any]
    viewing: Viewing
    found: Mask | None  # the target, if matching the two has shown where it is

    def target(self, threads: int | None) -> Mask:
        """Return where the two differ. Nothing is selected if no target stands out."""
        if self.found is not None:
            return self.found
        hidden = marks(self.viewing.ignore)
        return core.changed_mask(self.scene, self.empty, hidden, thread_count(threads)).view(bool)

    def viewed(self, threads: int | None) -> ViewedPair:
        """Apply the viewing, if it has anything to say.

        Both pictures become floats, cropped to the surround and at 32 pixels per degree. What is
        ignored or outside the surround gets one smooth fill in both; the third result marks it.
        """
        viewing = self.viewing
        if all(value is None for value in vars(viewing).values()):
            return self.scene, self.empty, None
        target = None
        if viewing.surround is not None or viewing.surround_degrees is not None:
            target = self.target(threads)
            if not target.any():
                viewing = replace(viewing, surround_degrees=None)

        def view(plane: NDArray[Any]) -> NDArray[Any]:
            return core.viewed_grey(plane, marks(target), viewing.for_core(), thread_count(threads))

        in_colour = self.scene.ndim == self.empty.ndim == 3
        scene, empty = (
            np.dstack([view(one[..., c]) for c in range(3)]) if in_colour else view(one)
            for one in (self.scene, self.empty)
        )
        blank = np.isnan(empty)
        empty, _ = without_gaps(np.ma.MaskedArray(empty, blank), None, "empty", threads)
        scene[blank] = empty[blank]
        return scene, empty, marks(blank.any(axis=-1) if in_colour else blank)


def make_pair(
    scene: ArrayLike,
    empty: ArrayLike,
    pixels_per_degree: float | None = None,
    surround: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
    threads: int | None = None,
) -> Pair:
    """Check two pictures, leave out their defects, and match `empty` if it is another shot."""
    first, second = stored_values(scene, "scene"), stored_values(empty, "empty")
    if first.shape[:2] != second.shape[:2]:
        raise ValueError(
            f"the scene has size {first.shape[:2]}, but the empty scene has size {second.shape[:2]}"
        )
    viewing = Viewing.of(first.shape, pixels_per_degree, surround, ignore)
    counted = _counted(first, second, viewing)
    first, in_scene = without_gaps(scene, counted, "scene", threads)
    second, in_empty = without_gaps(empty, counted, "empty", threads)
    viewing = viewing.only(in_scene).only(in_empty)

    stuck = np.concatenate([stuck_points(first, "scene"), stuck_points(second, "empty")])
    repaired = mended(first, stuck), mended(second, stuck)
    if len(stuck) and not np.array_equal(*repaired):  # if nothing else differs, that is the target
        first, second = repaired

    peaks = _peak(first), _peak(second)
    if np.isfinite(peaks).all():  # else the core says where the NaN is
        if max(peaks) > _MOST_GAIN * min(peaks):
            _require_one_scale(first, second)
        if min(first.shape[:2]) >= _LEAST_SIDE and not _one_frame(first, second, viewing.ignore):
            return _matched_pair(first, second, viewing, peaks[0] or 1)
    return Pair(first, second, viewing, None)


def _white(pixels: NDArray[Any]) -> int:
    return np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1


def _peak(pixels: NDArray[Any]) -> float:
    return max(float(pixels.max()), -float(pixels.min())) / _white(pixels)


def _grey(pixels: NDArray[Any]) -> NDArray[np.float64]:
    grey = pixels @ _LUMINANCE if pixels.ndim == 3 else pixels.astype(np.float64)
    return np.asarray(grey / _white(pixels))


def _counted(scene: NDArray[Any], empty: NDArray[Any], viewing: Viewing) -> Mask | None:
    """As `Viewing.counted`, while the target is unknown: it may be wherever the two differ."""
    if viewing.surround is None and viewing.surround_degrees is None:
        return None if viewing.ignore is None else ~viewing.ignore
    with np.errstate(invalid="ignore", over="ignore"):
        first, second = _grey(scene), _grey(empty)
    counted = (np.minimum(first, second) > LOW_CODES) & (np.maximum(first, second) < FILL_CODES)
    if viewing.surround is not None:
        within = np.zeros_like(counted)
        within[box_around(viewing.surround)] = True
        counted = viewing.surround | (counted & within & (first != second))
    return np.asarray(counted if viewing.ignore is None else counted & ~viewing.ignore)


def _require_one_scale(scene: NDArray[Any], empty: NDArray[Any]) -> None:
    """Tell a bright target on a dim ground from two pictures in different units."""
    first, second = np.abs(_grey(scene)), np.abs(_grey(empty))
    lit = (first > 0) & (second > 0)
    gain = np.median(second[lit] / first[lit]) if lit.sum() > 4 else 1
    if not 1 / _MOST_GAIN <= gain <= _MOST_GAIN:
        raise ValueError(
            f"the two pictures are on different scales: the empty scene's values are {gain:.3g} "
            "times the scene's. uint8 and uint16 count as 0 to 1, and other types as they are; "
            "give both the same type and unit"
        )


def _one_frame(scene: NDArray[Any], empty: NDArray[Any], ignore: Mask | None) -> bool:
    """Tell whether the two are one exposure, which was edited or rendered twice.

    If so, many edges of the empty scene recur exactly in the scene. Plain places prove nothing,
    since a shift leaves them as they were.
    """
    for axis in (0, 1):
        lines = np.s_[:: -(-scene.shape[axis] // 32)]
        first, second = (_grey(one.swapaxes(0, axis)[lines]) for one in (scene, empty))
        rounding = 0.51 / 255 if (scene.dtype == np.uint8) != (empty.dtype == np.uint8) else 0
        tolerance = max(rounding, 1e-4 * np.ptp(second), 1e-6 * np.ptp(first))
        same = np.abs(first - second) <= tolerance
        seen = np.ones_like(same) if ignore is None else ~ignore.swapaxes(0, axis)[lines]
        seen = seen[:, 1:] & seen[:, :-1]
        recurs, steps = (same[:, 1:] & same[:, :-1])[seen], np.abs(np.diff(second))[seen]
        if recurs.size:
            edges = (steps >= np.quantile(steps, 0.75)) & (steps > 2 * tolerance)
            if (recurs[edges] if edges.any() else recurs).mean() < 1 / 4:
                return False
    return True


def _matched_pair(scene: NDArray[Any], empty: NDArray[Any], viewing: Viewing, unit: float) -> Pair:
    """Match a second photograph to the scene, and keep only its part around the target.

    Elsewhere the two differ by noise alone, which the measures would take for the target's doing.
    """

    def planes(pixels: NDArray[Any]) -> Floats:
        pixels = pixels if scene.ndim == empty.ndim else _grey(pixels)
        first = np.moveaxis(np.atleast_3d(pixels), 2, 0)
        return np.divide(first, unit * _white(pixels), out=np.empty(first.shape, np.float32))

    counted = np.ones(scene.shape[:2], bool) if viewing.ignore is None else ~viewing.ignore
    wanted = planes(scene)
    ground, shared = matched(wanted, planes(empty), counted)
    target = compact_change(wanted, ground, shared, counted)

    box = box_around(target, 4 + np.count_nonzero(target) ** 0.5 / 2)
    patch = np.moveaxis(ground[:, *box], 0, 2) * np.float64(unit * _white(scene))
    if scene.dtype.kind == "u":
        patch = patch.round().clip(0, _white(scene))
    composite = scene.copy()
    np.copyto(np.atleast_3d(composite)[box], patch, "unsafe", where=shared[box][..., None])
    return Pair(scene, composite, viewing, target)
