from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from striate._core.bank import Plan, Spectrum
from striate._core.rgff import Clusters, Options

_Marks: TypeAlias = NDArray[np.uint8] | None
_Model: TypeAlias = tuple[Sequence[float], Sequence[float], float]

DEFAULT_DEGREES: float
MAX_PLACES: int

class Viewing:
    def __init__(
        self,
        pixels_per_degree: float | None,
        surround: _Marks,
        surround_degrees: float | None,
        ignore: _Marks,
        fixation: tuple[float, float] | None,
        /,
    ) -> None: ...

def bounding_region(mask: _Marks, /) -> tuple[int, int, int, int]: ...
def paint_out(scene: NDArray[Any], target: _Marks, viewing: Viewing, threads: int, /) -> None: ...
def changed_mask(
    scene: NDArray[Any], empty: NDArray[Any], ignore: NDArray[np.uint8] | None, threads: int, /
) -> NDArray[np.uint8]: ...
def gabrat(
    scene: NDArray[Any],
    target: _Marks,
    sigma: float,
    angles: int | None,
    viewing: Viewing,
    threads: int,
    /,
) -> float: ...
def distinctness_parts(
    scene: NDArray[Any], target: _Marks, linear: bool, viewing: Viewing, threads: int, /
) -> tuple[list[float], NDArray[np.float32], NDArray[np.float32], NDArray[np.uint8]]: ...
def viewed_grey(
    scene: NDArray[Any], target: _Marks, viewing: Viewing, threads: int, /
) -> NDArray[np.float64]: ...
def default_model() -> tuple[list[float], list[float], float]: ...
def score(parts: Sequence[float], model: _Model, /) -> float: ...
def default_map_sizes(rows: int, columns: int, viewing: Viewing, /) -> list[float]: ...
def distinctness_map(
    scene: NDArray[Any],
    linear: bool,
    viewing: Viewing,
    sizes: Sequence[float],
    model: _Model,
    threads: int,
    /,
) -> tuple[NDArray[np.float32], float]: ...
def placement_region(
    rows: int, columns: int, opacity: NDArray[np.float32], scale: float, /
) -> tuple[int, int, int, int]: ...
def placement_map(
    background: NDArray[Any],
    linear: bool,
    viewing: Viewing,
    colours: NDArray[Any],
    opacity: NDArray[np.float32],
    scale: float,
    rows: int,
    columns: int,
    turns: int,
    model: _Model,
    threads: int,
    /,
) -> NDArray[np.float32]: ...

class PatternDifference: ...

def members(clusters: Clusters, /) -> list[list[int]]: ...
def target_clusters(
    plan: Plan, scene: NDArray[Any], empty: NDArray[Any], threads: int, /
) -> Clusters: ...
def compare_patterns(
    scene: Spectrum,
    empty: Spectrum,
    groups: Sequence[Sequence[int]],
    options: Options,
    pictures: NDArray[np.float32],
    blank: NDArray[np.uint8] | None,
    threads: int,
) -> list[PatternDifference]: ...
def light_contribution(
    scene: NDArray[Any],
    empty: NDArray[Any],
    options: Options,
    blank: NDArray[np.uint8] | None,
    threads: int,
    /,
) -> float: ...
def pattern_contributions(
    patterns: Sequence[PatternDifference], options: Options, /
) -> list[float]: ...
