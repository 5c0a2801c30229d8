"""Figures of visual patterns."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from numpy.typing import NDArray

from striate.plot._figures import new_figure

_MOST_SHOWN = 11
_COLOURS = ("#ff7f0e", "#17becf", "#7ddc3c", "#ff5fb0", "#ffe119", "#b388ff", "#e6194b", "#4363d8")
_MOST_PIXELS = 1000  # along a side of a panel
_SIGMAS_PER_WIDTH = 2 * np.sqrt(2 * np.log(2))


class Bands(Protocol):
    """Where a bank's filters lie in the spectrum."""

    @property
    def wavelengths(self) -> Sequence[float]: ...
    @property
    def angles(self) -> NDArray[np.float64]: ...
    @property
    def bandwidth_octaves(self) -> Any: ...
    @property
    def degrees(self) -> Any: ...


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


def _outlines(bank: Bands) -> list[NDArray[np.float64]]:
    """Where each filter and its mirror image fall to exp(-1/2), as in the paper."""
    turn = np.linspace(0, 2 * np.pi, 32)
    outlines = []
    for scale, orientation in np.ndindex(len(bank.wavelengths), len(bank.angles)):
        radius = _radius(np.array(1 / bank.wavelengths[scale]), bank)
        radius = radius + bank.bandwidth_octaves / _SIGMAS_PER_WIDTH * np.cos(turn)
        angle = bank.angles[orientation] + np.radians(bank.degrees) / _SIGMAS_PER_WIDTH * np.sin(
            turn
        )
        outline = (radius * np.array([np.cos(angle), np.sin(angle)])).T
        outlines += [outline, -outline]
    return outlines


def _panel(axes: Axes, picture: NDArray[Any], title: str) -> None:
    """A picture whose values run from 0 to 1, without ticks."""
    axes.imshow(picture, cmap="gray", vmin=0, vmax=1)
    axes.set_title(title, fontsize=10)
    axes.set_axis_off()


def draw_decomposition(
    patterns: NDArray[np.float32],
    residual: NDArray[np.float32],
    presence: NDArray[np.float32],
    filter_shares: NDArray[np.float32],
    bank: Bands,
) -> Figure:
    """The image and then each pattern, above its place and its filters on the spectrum."""
    image = residual + patterns.sum(axis=0)
    image = np.nan_to_num(image, nan=float(np.nanmean(image)))
    spectrum, reach = _spectrum(image, bank), float(_radius(np.array(0.5), bank))
    step = -(-max(image.shape) // _MOST_PIXELS)
    image, patterns, presence = (one[..., ::step, ::step] for one in (image, patterns, presence))
    low, high = np.quantile(image, [0.001, 0.999])
    grey = np.clip((image - low) / ((high - low) or 1), 0, 1)[..., None]

    shown = min(len(patterns), _MOST_SHOWN)
    bands = shown // 6 + 1
    columns = -(-(shown + 1) // bands)
    tall = float(np.clip(image.shape[0] / image.shape[1], 0.4, 1.6))
    figure = new_figure(2.8 * columns, bands * (2.8 * (2 * tall + 0.6) + 0.8))
    grid = figure.add_gridspec(3 * bands, columns, height_ratios=[tall, tall, 0.6] * bands)
    if shown < len(patterns):
        figure.suptitle(f"the strongest {shown} of {len(patterns)} patterns")
    colours = to_rgba_array(_COLOURS)[np.arange(len(patterns)) % len(_COLOURS), :3]

    for label in range(-1, shown):
        band, column = divmod(label + 1, columns)
        top, middle, bottom = (figure.add_subplot(grid[3 * band + k, column]) for k in range(3))
        bottom.imshow(spectrum, cmap="gray", vmin=-2, vmax=0, extent=(-reach, reach, reach, -reach))
        bottom.set_axis_off()
        if label < 0:
            _panel(top, grey[..., 0], "image")
            tint = colours[presence.argmax(axis=0)] if shown else grey.repeat(3, axis=-1)
            _panel(middle, 0.6 * grey + 0.4 * tint, "regions")
            bottom.set_title("spectrum (radius in octaves)", fontsize=10)
            continue
        _panel(top, grey_pattern(patterns[label]), f"pattern {label}")
        here = np.clip(presence[label], 0, 1)[..., None]
        place = here * (0.75 * grey + 0.25 * colours[label]) + (1 - here)
        _panel(middle, np.clip(place, 0, 1), f"its place: {here.mean():.0%}")
        shares = filter_shares[label].ravel()
        opacity = np.repeat(shares / (shares.max() or 1), 2)
        faces = np.column_stack([np.tile(colours[label], (len(opacity), 1)), 0.85 * opacity**2])
        bottom.add_collection(PolyCollection(_outlines(bank), facecolor=faces), autolim=False)
        bottom.set_title(f"its filters: up to {shares.max():.0%}", fontsize=10)
    return figure
