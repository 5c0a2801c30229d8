"""The paper's feature classes, applied to every pixel of an image."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate._arrays import as_numbers, is_colour, output, split_shape, thread_count
from striate._core import jets as _jets
from striate._core import patches as _patches
from striate._core import profiles as _profiles
from striate._light import Encoding, as_light, file_encoding
from striate._missing import fill_missing, masked_like

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from striate.gtt._model.patch_model import PatchModel
    from striate.gtt._model.template_model import TemplateModel

CLASSES = ("flat", "edge", "light bar", "dark bar")
"""The name of each label."""

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


@checked
def classify(
    image: ArrayLike,
    sigma: float,
    model: "TemplateModel | PatchModel | None" = None,
    *,
    flatness: float = 0,
    encoding: Encoding | None = None,
    white: float | None = None,
    out: NDArray[np.uint8] | None = None,
    channel_axis: int | None = None,
    threads: int | None = None,
) -> NDArray[np.uint8]:
    """Label each pixel 0 (flat), 1 (edge), 2 (light bar) or 3 (dark bar).

    Along any direction, the 1-D jet (m1, m2) has strength σ√(m1² + σ²m2²) and phase
    atan2(σ·m2, |m1|). The phase along the strongest direction decides: a light bar below the
    light transition, a dark bar above the dark one, and an edge in between.

    With a `PatchModel`, the labels are 0 (flat) and its own classes, by the 2-D jet's shape.

    Parameters
    ----------
    image : array_like
        (..., H, W) grey or (..., H, W, 3) RGB. Leading axes are a batch.
    sigma : float
        The scale, from 0.5 to 10,000 pixels.
    model : optional
        A result of `fit_templates` or `fit_patch_classes`. It is applied in the light that it was
        learned in: linear, or the log of that. The default has the paper's transitions, −0.97 and
        0.85, and takes the image's values as stored unless `encoding` is given.
    flatness : float
        A pixel is flat where its strength is at most this fraction of the blurred image's value.
        At 0, only pixels with no structure are flat, and labels ignore gain and offset.
    encoding : {"srgb", "linear"}, optional
        How the image is stored. With a model, the default is that of the file that it was read
        from, else that of the model's images, else sRGB for uint8 and linear for other types.
    white : float, optional
        The stored value of full intensity, for sRGB with fewer bits than its type.
    out : ndarray, optional
        A C-contiguous uint8 array for the result.
    channel_axis : int, optional
        An axis of bands, which becomes the first axis. As for `striate.jet`.
    threads : int, optional
        The default is ``STRIATE_THREADS``, else all CPUs.

    Returns
    -------
    ndarray of uint8, shape (..., H, W)
        Indices into `CLASSES`, or into the `names` of a `PatchModel`. Masked where the image is.

    Examples
    --------
    A step is an edge, and its flanks curve like the sides of bars.

    >>> step = np.tile([2.0] * 6 + [3.0] * 6, (4, 1))
    >>> classify(step, sigma=1, flatness=0.01)[0]
    array([0, 0, 0, 3, 3, 1, 1, 2, 2, 0, 0, 0], dtype=uint8)
    """
    if model is not None and not (hasattr(model, "transitions") or hasattr(model, "table")):
        kind = type(model).__name__
        raise TypeError(f"model must be a result of fit_templates or fit_patch_classes, not {kind}")
    pixels, srgb = _as_stored(image, model, encoding, white)
    images, present = fill_missing(pixels, channel_axis=channel_axis, threads=threads)
    batch, shape = split_shape(images)
    labels = output(out, (*batch, *shape), np.uint8, image)
    count = thread_count(threads)
    if srgb:
        encoded, images = images, np.empty(labels.shape, np.float32)
        _profiles.srgb_luminance(encoded, images, count)
        images = _as_grey(images)

    def label(values: NDArray[Any], least: float, into: NDArray[np.uint8]) -> NDArray[np.uint8]:
        if (table := getattr(model, "table", None)) is not None:
            _patches.shape_classes(values, sigma, table, least, into, count)
        else:
            light, dark = getattr(model, "transitions", _jets.PAPER_TRANSITIONS)
            _jets.gtt_classes(values, sigma, light, dark, least, into, count)
        return into

    if not getattr(model, "log", False):
        return masked_like(label(images, flatness, labels), present)
    label(_log_luminance(images), 0, labels)
    if flatness != 0:  # It is a fraction of the light, and not of its log.
        labels[label(images, flatness, np.empty_like(labels)) == 0] = 0
    return masked_like(labels, present)


def _as_stored(
    image: ArrayLike, model: object, encoding: Encoding | None, white: float | None
) -> tuple[ArrayLike, bool]:
    """Return the image with white at full scale, and whether it must be decoded from sRGB."""
    if model is None and encoding is None:
        return image, False
    pixels = image if isinstance(image, np.ma.MaskedArray) else as_numbers(image, "image")
    by_type = "srgb" if pixels.dtype == np.uint8 else "linear"
    learned_from: str = getattr(model, "encoding", "")
    stored = encoding or file_encoding(pixels) or learned_from or by_type
    light = as_light(pixels, stored, white)
    return light.pixels, light.encoding == "srgb"


def _as_grey(planes: NDArray[Any]) -> NDArray[Any]:
    """Return grey images that cannot be taken for colour, as a batch three pixels wide would be."""
    return np.broadcast_to(planes[..., None], (*planes.shape, 3)) if is_colour(planes) else planes


def _log_luminance(images: NDArray[Any]) -> NDArray[Any]:
    """Return the log of linear images. Black counts as each one's darkest other value."""
    light = (
        images @ _LUMINANCE if is_colour(images) else images.astype(np.result_type(images, "f4"))
    )
    darkest = light.min(axis=(-2, -1), where=light > 0, initial=np.inf, keepdims=True)
    return _as_grey(np.log(np.maximum(light, np.nan_to_num(darkest, posinf=1))))


@checked
def plot_classes(
    labels: ArrayLike, model: "PatchModel | None" = None, *, ax: "Axes | None" = None
) -> "Figure":
    """Draw the (H, W) labels from `classify` with a legend, on `ax` or on a new figure.

    Give the `model` if they came from a `PatchModel`.
    """
    from striate.plot import GTT_COLOURS, class_colours, label_map

    if names := getattr(model, "names", None):
        return label_map(labels, names, class_colours(len(names) - 1), ax)
    return label_map(labels, CLASSES, GTT_COLOURS, ax)
