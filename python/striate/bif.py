"""Basic image features: seven classes of local symmetry, and their histograms across scales."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import output, split_shape, thread_count
from striate._core import jets as _jets
from striate._missing import counted_parts, fill_missing, masked_like

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CLASSES = ("flat", "slope", "dark blob", "light blob", "dark line", "light line", "saddle")
"""The name of each label."""

ORIENTED_CLASSES = tuple(
    f"{name} {45 * k}°" if directions > 1 else name
    for name, directions in zip(CLASSES, (1, 8, 1, 1, 4, 4, 4), strict=True)
    for k in range(directions)
)
"""The name of each of the 23 oriented labels."""


@checked
def basic_image_features(
    image: ArrayLike,
    sigma: float,
    flatness: float = 0,
    *,
    oriented: bool = False,
    channel_axis: int | None = None,
    out: NDArray[np.uint8] | None = None,
    threads: int | None = None,
) -> NDArray[np.uint8]:
    """Label each pixel as flat, a slope, a dark or light blob, a dark or light line, or a saddle.

    With s_ij the `jet` times σ^(i+j), λ = s20 + s02 and γ = √((s20 − s02)² + 4 s11²), a pixel
    takes the first class with the largest of the scores flatness·s00, 2√(s10² + s01²), λ, −λ,
    (γ + λ)/√2, (γ − λ)/√2 and γ.

    Parameters
    ----------
    image : array_like
        (..., H, W) grey or (..., H, W, 3) RGB. Leading axes are a batch. A masked array's masked
        pixels make no edges, and are masked in the result.
    sigma : float
        The scale, from 0.5 to 10,000 pixels.
    flatness : float
        The contrast, relative to the local level, under which a pixel is flat. At 0, only pixels
        with no structure are flat, and labels do not depend on the image's gain or offset.
    oriented : bool
        Split slopes by their gradient's direction, lines by the direction across them (0° is a
        vertical line), and saddles by the direction in which they curve upward. Angles run from
        +x toward +y in steps of 45°.
    channel_axis : int, optional
        Label each channel alone; the channels become the first axis.
    out : ndarray, optional
        A C-contiguous uint8 array for the result.
    threads : int, optional
        The default is ``STRIATE_THREADS``, else all CPUs.

    Returns
    -------
    ndarray of uint8, shape (..., H, W)
        Indices into `CLASSES`, or into `ORIENTED_CLASSES`.

    References
    ----------
    M. Crosier and L. D. Griffin, "Using basic image features for texture classification", 2010.

    Examples
    --------
    >>> image = np.zeros((33, 33))
    >>> image[:, 16] = 1
    >>> CLASSES[basic_image_features(image, 2)[16, 16]]
    'light line'
    >>> ORIENTED_CLASSES[basic_image_features(image.T, 2, oriented=True)[16, 16]]
    'light line 90°'
    """
    images, present = fill_missing(image, channel_axis=channel_axis, threads=threads)
    batch, shape = split_shape(images)
    labels = output(out, (*batch, *shape), np.uint8, image)
    _jets.basic_image_features(images, sigma, flatness, oriented, labels, thread_count(threads))
    return masked_like(labels, present)


@checked
def bif_columns(
    image: ArrayLike,
    sigma: float = 1,
    flatness: float = 0,
    *,
    channel_axis: int | None = None,
    threads: int | None = None,
) -> NDArray[np.int64]:
    """Count pixels by their basic image features at σ, 2σ, 4σ and 8σ: a texture descriptor.

    Parameters
    ----------
    image, sigma, flatness, channel_axis, threads
        As in `basic_image_features`. A pixel that is masked, or flat at any scale, is not counted.

    Returns
    -------
    ndarray of int64, shape (..., 1296)
        Reshaped to (6, 6, 6, 6), its axes are the scales, finest first, indexed by label − 1.

    Examples
    --------
    >>> counts = bif_columns(np.random.default_rng(0).random((64, 64)))
    >>> counts.shape, int(counts.sum())
    ((1296,), 4096)
    """
    images, present = fill_missing(image, channel_axis=channel_axis, threads=threads)
    batch, shape = split_shape(images)
    counts = output(None, (*batch, _jets.BIF_COLUMNS), np.int64, images)
    for index, counted in counted_parts(present, None, shape):
        rows = counts[index].reshape(-1, _jets.BIF_COLUMNS)
        _jets.bif_columns(images[index], sigma, flatness, counted, rows, thread_count(threads))
    return counts


@checked
def plot(labels: ArrayLike, *, oriented: bool = False, ax: "Axes | None" = None) -> "Figure":
    """Draw the labels from `basic_image_features` in colour, with a legend.

    Parameters
    ----------
    labels : array_like, shape (H, W)
    oriented : bool
        Whether they are the 23 oriented labels.
    ax : Axes, optional
        Where to draw. The default is a new figure.
    """
    from striate.plot import BIF_COLOURS, ORIENTED_BIF_COLOURS, label_map

    if oriented:
        return label_map(labels, ORIENTED_CLASSES, ORIENTED_BIF_COLOURS, ax)
    return label_map(labels, CLASSES, BIF_COLOURS, ax)
