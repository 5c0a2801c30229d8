"""The feature sets as a step of a scikit-learn pipeline."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from striate import batch
from striate._arguments import checked
from striate._filtering import FilterBank
from striate._optional import needs_extra
from striate.features._extractor import Extractor, channel_count
from striate.io import read_channels, read_pixels

with needs_extra("sklearn"):
    from joblib import effective_n_jobs
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import check_is_fitted, validate_data


class FeatureTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn images into rows of features. It learns nothing but the number of channels.

    `X` is a sequence of images or of file names, which may differ in size; an (n, H, W) or
    (n, H, W, 3) array; or, with `image_shape`, a matrix of flattened images.

    Parameters
    ----------
    sets, wavelengths, orientations, sigmas, normalise, grid, flatness
        See `Extractor`.
    channel_axis : {-1, 0}, optional
        Measure each channel alone, in columns of its own. The channels are the last or the first
        axis of each image, so a stack is (n, H, W, C) or (n, C, H, W). Files say where theirs are.
    channels : int or sequence of str, optional
        The number of channels, or their names; this implies a `channel_axis`, by default the last.
        Without it, `fit` counts those of the first image.
    image_shape : tuple of int, optional
        The shape of the image in each row of a matrix. One side may be -1.
    n_jobs : int, optional
        Threads, as scikit-learn counts them: None is one, and -1 is every CPU.

    Examples
    --------
    >>> images = np.random.default_rng(0).random((5, 32, 32))
    >>> transformer = FeatureTransformer(sets=["bif"], sigmas=[1, 2])
    >>> transformer.fit_transform(images).shape
    (5, 14)
    >>> transformer.get_feature_names_out()[:2].tolist()
    ['bif_s1_flat', 'bif_s1_slope']
    """

    def __init__(
        self,
        sets: str | Sequence[str | FilterBank] = Extractor.sets,
        *,
        wavelengths: Sequence[float] = Extractor.wavelengths,
        orientations: int = Extractor.orientations,
        sigmas: Sequence[float] = Extractor.sigmas,
        normalise: bool = Extractor.normalise,
        grid: int | tuple[int, int] = Extractor.grid,
        flatness: float = Extractor.flatness,
        channel_axis: int | None = None,
        channels: int | Sequence[str] | None = None,
        image_shape: tuple[int, ...] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sets = sets
        self.wavelengths = wavelengths
        self.orientations = orientations
        self.sigmas = sigmas
        self.normalise = normalise
        self.grid = grid
        self.flatness = flatness
        self.channel_axis = channel_axis
        self.channels = channels
        self.image_shape = image_shape
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the settings and the form of `X`, and count the channels if need be."""
        images = self._images(X, reset=True)
        if self._counts_channels():
            if len(images) == 0:
                raise ValueError("X is empty, so its channels cannot be counted; give channels=")
            self.n_channels_ = _with_channels_last(next(iter(images)), self.channel_axis).shape[-1]
        self.get_feature_names_out()
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the (images, features) matrix."""
        extractor, images = self._extractor(), self._images(X, reset=False)
        channels = self._channels()
        count = None if channels is None else channel_count(channels)
        describe = partial(_describe, extractor, self.channel_axis, count)
        rows = batch.imap(describe, enumerate(images), threads=effective_n_jobs(self.n_jobs))
        width = len(extractor.names) * (count or 1)
        return np.fromiter(rows, np.dtype((np.float64, (width,))), len(images))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the columns' names, which do not depend on the input's."""
        if input_features is not None and hasattr(self, "n_features_in_"):
            if not np.array_equal(
                getattr(self, "feature_names_in_", input_features), input_features
            ):
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise ValueError(
                    f"input_features should have length equal to {self.n_features_in_}"
                )
        extractor, channels = self._extractor(), self._channels()
        names = extractor.names if channels is None else extractor.channel_names(channels)
        return np.array(names, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = self._counts_channels()
        tags.input_tags.two_d_array = self.image_shape is not None
        tags.input_tags.three_d_array = tags.input_tags.string = self.image_shape is None
        return tags

    def _extractor(self) -> Extractor:
        return Extractor(**{field.name: getattr(self, field.name) for field in fields(Extractor)})

    def _counts_channels(self) -> bool:
        return self.channel_axis is not None and self.channels is None

    def _channels(self) -> int | Sequence[str] | None:
        if not self._counts_channels():
            return self.channels
        check_is_fitted(self, "n_channels_")
        return int(self.n_channels_)

    def _images(self, X: Any, *, reset: bool) -> Any:
        _check_kinds(self.channel_axis, self.image_shape, self.n_jobs)
        if self.channel_axis not in (None, -1, 0, 2, -3):
            raise ValueError(
                f"channel_axis is {self.channel_axis}; it counts the axes of one image, so give 0 "
                "for (n, C, H, W) and -1 for (n, H, W, C)"
            )
        if self.image_shape is not None:
            masked = isinstance(X, np.ma.MaskedArray)  # scikit-learn would drop the mask
            matrix = validate_data(self, X.filled(0) if masked else X, reset=reset)
            matrix = np.ma.MaskedArray(matrix, X.mask) if masked else matrix
            return matrix.reshape(len(matrix), *self.image_shape)
        if isinstance(X, str | os.PathLike):
            raise ValueError("X is one name; pass a list, such as striate.io.list_images(folder)")
        if not hasattr(X, "__len__"):
            raise TypeError(f"X must be a list or an array of images, not {type(X).__name__}")
        images = np.asanyarray(X) if hasattr(X, "__array__") else X
        if isinstance(images, np.ndarray):
            if images.dtype.kind in "OU" and images.shape[1:] in ((), (1,)):
                return images.ravel()  # a column of a data frame
            has_channels = self.channel_axis is not None or self.channels is not None
            if images.ndim < (4 if has_channels else 3) or images.shape[2:] == (3,):
                raise ValueError(
                    f"X has shape {images.shape}; pass one image as [image], and flattened images "
                    "with image_shape="
                )
        return images


@checked
def _check_kinds(
    channel_axis: int | None, image_shape: tuple[int, ...] | None, n_jobs: int | None
) -> None:
    """Stand in for the constructor, which scikit-learn forbids to check anything."""


def _with_channels_last(image: Any, axis: int | None, count: int | None = None) -> NDArray[Any]:
    if isinstance(image, str | os.PathLike):
        return read_channels(image, count)
    pixels: NDArray[Any] = np.asanyarray(image)
    if pixels.ndim != 3:
        raise ValueError(f"an image with channels has three axes, not the shape {pixels.shape}")
    pixels = np.moveaxis(pixels, -1 if axis is None else axis, -1)
    if count not in (None, pixels.shape[-1]):
        raise ValueError(f"there are {pixels.shape[-1]} channels, and the columns are for {count}")
    return pixels


def _describe(
    extractor: Extractor, axis: int | None, count: int | None, numbered: tuple[int, Any]
) -> NDArray[np.float64]:
    index, image = numbered
    try:
        if count is not None:
            pixels = _with_channels_last(image, axis, count)
            return extractor(pixels, channel_axis=-1, threads=1).ravel()
        pixels = read_pixels(image) if isinstance(image, str | os.PathLike) else image
        return extractor(pixels, threads=1)
    except ValueError as error:
        raise ValueError(f"image {index}: {error}") from error
