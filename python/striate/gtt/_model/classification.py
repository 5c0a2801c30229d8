"""The paper's feature classes, applied to every pixel of an image."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import output, split_shape, thread_count
from striate._core import jets as _jets
from striate._missing import fill_missing, masked_like

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from striate.gtt._model.template_model import TemplateModel

CLASSES = ("flat", "edge", "light bar", "dark bar")
"""The name of each label."""


@checked
def classify(
    image: ArrayLike,
    sigma: float,
    model: "TemplateModel | None" = None,
    *,
    flatness: float = 0,
    out: NDArray[np.uint8] | None = None,
    channel_axis: int | None = None,
    threads: int | None = None,
) -> NDArray[np.uint8]:
    """Label each pixel 0 (flat), 1 (edge), 2 (light bar) or 3 (dark bar).

    Along any direction, the 1-D jet (m1, m2) has strength σ√(m1² + σ²m2²) and phase
    atan2(σ·m2, |m1|). The phase along the strongest direction decides: a light bar below the
    light transition, a dark bar above the dark one, and an edge in between.

    Parameters
    ----------
    image : array_like
        (..., H, W) grey or (..., H, W, 3) RGB. Leading axes are a batch.
    sigma : float
        The scale, from 0.5 to 10,000 pixels.
    model : optional
        A result of `fit_templates`. The default has the paper's transitions, −0.97 and 0.85.
    flatness : float
        A pixel is flat where its strength is at most this fraction of the blurred image's value.
        At 0, only pixels with no structure are flat, and labels ignore gain and offset.
    out : ndarray, optional
        A C-contiguous uint8 array for the result.
    channel_axis : int, optional
        An axis of bands, which becomes the first axis. As for `striate.jet`.
    threads : int, optional
        The default is ``STRIATE_THREADS``, else all CPUs.

    Returns
    -------
    ndarray of uint8, shape (..., H, W)
        Indices into `CLASSES`. Masked where the image is.

    Examples
    --------
    A step is an edge, and its flanks curve like the sides of bars.

    >>> step = np.tile([2.0] * 6 + [3.0] * 6, (4, 1))
    >>> classify(step, sigma=1, flatness=0.01)[0]
    array([0, 0, 0, 3, 3, 1, 1, 2, 2, 0, 0, 0], dtype=uint8)
    """
    if model is not None and not hasattr(model, "transitions"):
        raise TypeError(f"model must be a result of fit_templates, not {type(model).__name__}")
    light, dark = _jets.PAPER_TRANSITIONS if model is None else model.transitions
    images, present = fill_missing(image, channel_axis=channel_axis, threads=threads)
    batch, shape = split_shape(images)
    labels = output(out, (*batch, *shape), np.uint8, image)
    _jets.gtt_classes(images, sigma, light, dark, flatness, labels, thread_count(threads))
    return masked_like(labels, present)


@checked
def plot_classes(labels: ArrayLike, *, ax: "Axes | None" = None) -> "Figure":
    """Draw the (H, W) labels from `classify` with a legend, on `ax` or on a new figure."""
    from striate.plot._labels import GTT_COLOURS, label_map

    return label_map(labels, CLASSES, GTT_COLOURS, ax)
