from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate._core.bank import Spectrum

MAX_FILTERS: int

class Options:
    features: int
    def __init__(
        self, published: bool, features: int | None, exponent: float | None, seed: int, /
    ) -> None: ...

class Activity: ...

class Fixations:
    points: NDArray[np.intp]
    starts: list[int]

class FeatureTable: ...

class FilterDistances:
    values: NDArray[np.float64]

class Clusters:
    labels: NDArray[np.int32]
    count: int

def scan_filters(spectrum: Spectrum, options: Options, threads: int, /) -> Activity: ...
def active_filters(activity: Activity, /) -> list[int]: ...
def fixation_points(activity: Activity, filters: Sequence[int], /) -> Fixations: ...
def measure_features(
    spectrum: Spectrum, fixations: Fixations, options: Options, threads: int, /
) -> FeatureTable: ...
def filter_distances(table: FeatureTable, options: Options, threads: int, /) -> FilterDistances: ...
def cluster_filters(
    activity: Activity, distances: FilterDistances, options: Options, threads: int, /
) -> Clusters: ...
def synthesise_patterns(
    spectrum: Spectrum, clusters: Clusters, out: NDArray[np.float32], threads: int
) -> None: ...
def residual(
    image: NDArray[Any], patterns: NDArray[np.float32], threads: int, /
) -> NDArray[np.float32]: ...

MAX_PATTERNS: int

class PatternModel:
    count: int
    layered: bool
    filter_shares: NDArray[np.float32]
    labels: NDArray[np.int32]
    distances: NDArray[np.float64]

def wavelengths_for(rows: int, columns: int, /) -> list[float]: ...
def find_patterns(
    spectrum: Spectrum,
    image: NDArray[Any],
    count: int | None,
    layered: bool | None,
    present: NDArray[np.uint8] | None,
    threads: int,
    /,
) -> PatternModel: ...
def render_patterns(
    spectrum: Spectrum,
    model: PatternModel,
    presence: NDArray[np.float32],
    patterns: NDArray[np.float32],
    threads: int,
) -> None: ...
def measure_presence(
    patterns: NDArray[np.float32], presence: NDArray[np.float32], threads: int
) -> None: ...
def map_regions(presence: NDArray[np.float32], threads: int, /) -> NDArray[np.int32]: ...
