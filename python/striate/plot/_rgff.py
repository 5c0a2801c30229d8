"""Figures of visual patterns."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from striate.plot._figures import new_figure

_MOST_SHOWN = 11
_COLOURS = ("#ff7f0e", "#17becf", "#7ddc3c", "#ff5fb0", "#ffe119", "#b388ff")
_SIGMAS_PER_WIDTH = 2 * np.sqrt(2 * np.log(2))


class Bands(Protocol):
    """Where a bank's filters lie in the spectrum."""

    @property
    def wavelengths(self) -> Sequence[float]: ...
    @property
    def angles(self) -> NDArray[np.float64]: ...
    @property
    def bandwidth_octaves(self) -> float: ...
    @property
    def degrees(self) -> float: ...


def grey_pattern(pattern: NDArray[np.float32]) -> NDArray[np.float32]:
    """From 0 to 1, with zero as mid-grey and the strongest 0.1% of the pixels clipped."""
    limit = float(np.quantile(abs(pattern), 0.999)) or float(abs(pattern).max()) or 1.0
    return np.asarray(np.clip(pattern / limit + 1, 0, 2) / 2)


def _radius(frequency: NDArray[np.float64], bank: Bands) -> NDArray[np.float64]:
    """Octaves above a quarter of the bank's lowest frequency."""
    return np.log2(frequency * 4 * max(bank.wavelengths))


def _spectrum(image: NDArray[np.float32], bank: Bands) -> NDArray[np.float64]:
    """Log amplitude per octave on a log-polar disk, where every scale is equally visible."""
    rows, columns = image.shape
    top, left = max(0, rows // 2 - 512), max(0, columns // 2 - 512)
    middle = image[top : top + 1024, left : left + 1024].astype(np.float64)
    taper = np.outer(*(np.hanning(side + 2)[1:-1] ** 0.5 for side in middle.shape))
    amplitude = abs(np.fft.fft2((middle - middle.mean()) * taper))
    reach = float(_radius(np.array(0.5), bank))
    y, x = np.meshgrid(*[np.linspace(-reach, reach, 300)] * 2, indexing="ij")
    radius = np.hypot(y, x)
    frequency = 2 ** (radius - reach) / 2
    bins = [
        np.rint(along / radius * frequency * side).astype(int) % side
        for along, side in zip((y, x), middle.shape, strict=True)
    ]
    level = amplitude[tuple(bins)] * frequency * (radius <= reach)
    return np.asarray(np.log10(level / (level.max() or 1) + 1e-3))


def _outlines(bank: Bands, chosen: NDArray[np.bool_]) -> list[NDArray[np.float64]]:
    """Where each filter and its mirror image fall to exp(-1/2), as in the paper."""
    turn = np.linspace(0, 2 * np.pi, 32)
    outlines = []
    for scale, orientation in np.argwhere(chosen):
        radius = _radius(np.array(1 / bank.wavelengths[scale]), bank)
        radius = radius + bank.bandwidth_octaves / _SIGMAS_PER_WIDTH * np.cos(turn)
        angle = bank.angles[orientation] + np.radians(bank.degrees) / _SIGMAS_PER_WIDTH * np.sin(
            turn
        )
        outline = (radius * np.array([np.cos(angle), np.sin(angle)])).T
        outlines += [outline, -outline]
    return outlines


def _picture(
    axes: Axes, values: NDArray[np.float32], title: str, white: float | None = None
) -> None:
    """A grey panel without ticks, from 0 to `white`, or else over its own range."""
    axes.imshow(values, cmap="gray", vmin=None if white is None else 0, vmax=white)
    axes.set_title(title, fontsize=10)
    axes.set_axis_off()


def draw_decomposition(
    patterns: NDArray[np.float32],
    residual: NDArray[np.float32],
    labels: NDArray[np.int32],
    bank: Bands,
) -> Figure:
    """The image and then each pattern, with its filters below it on the image's spectrum."""
    image = residual + patterns.sum(axis=0)
    shown = min(len(patterns), _MOST_SHOWN)
    columns = min(shown + 1, 6)
    bands = shown // columns + 1
    tall = float(np.clip(image.shape[0] / image.shape[1], 0.4, 1.6))
    figure = new_figure(3.2 * columns, bands * (3.2 * (tall + 0.8) + 0.6))
    grid = figure.add_gridspec(2 * bands, columns, height_ratios=[tall, 0.8] * bands)
    if shown < len(patterns):
        figure.suptitle(f"the strongest {shown} of {len(patterns)} patterns")
    spectrum, reach = (
        _spectrum(np.nan_to_num(image, nan=np.nanmean(image)), bank),
        float(_radius(np.array(0.5), bank)),
    )

    for label in range(-1, shown):
        band, column = divmod(label + 1, columns)
        above, below = (figure.add_subplot(grid[2 * band + k, column]) for k in (0, 1))
        below.imshow(spectrum, cmap="gray", vmin=-2, vmax=0, extent=(-reach, reach, reach, -reach))
        below.set_axis_off()
        if label < 0:
            _picture(above, image, "image")
            below.set_title("spectrum (radius in octaves)", fontsize=10)
            continue
        _picture(above, grey_pattern(patterns[label]), f"pattern {label}", white=1)
        colour, chosen = _COLOURS[label % len(_COLOURS)], labels == label
        ellipses = PolyCollection(
            _outlines(bank, chosen), facecolor=(colour, 0.3), edgecolor=colour
        )
        below.add_collection(ellipses, autolim=False)
        below.set_title(f"{chosen.sum()} of {chosen.size} filters", fontsize=10)
    return figure
