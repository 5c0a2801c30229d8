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
from striate._optional import needs_extra
from striate.features._extractor import Extractor
from striate.io import read_pixels

with needs_extra("sklearn"):
    from joblib import effective_n_jobs
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import validate_data


class FeatureTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn images into rows of features. It learns nothing, so it needs no fitting.

    `X` is a sequence of images or of file names, which may differ in size; an (n, H, W) or
    (n, H, W, 3) array; or, with `image_shape`, a matrix of flattened images.

    Parameters
    ----------
    sets, wavelengths, orientations, sigmas, normalise
        See `Extractor`.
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
        sets: str | Sequence[str] = Extractor.sets,
        *,
        wavelengths: Sequence[float] = Extractor.wavelengths,
        orientations: int = Extractor.orientations,
        sigmas: Sequence[float] = Extractor.sigmas,
        normalise: bool = Extractor.normalise,
        image_shape: tuple[int, ...] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.sets = sets
        self.wavelengths = wavelengths
        self.orientations = orientations
        self.sigmas = sigmas
        self.normalise = normalise
        self.image_shape = image_shape
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the settings and the form of `X`."""
        self._extractor()
        self._images(X, reset=True)
        return self

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return the (images, features) matrix."""
        extractor, images = self._extractor(), self._images(X, reset=False)
        rows = batch.imap(
            partial(_describe, extractor), enumerate(images), threads=effective_n_jobs(self.n_jobs)
        )
        return np.fromiter(rows, np.dtype((np.float64, (len(extractor.names),))), len(images))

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
        return np.array(self._extractor().names, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = self.image_shape is not None
        tags.input_tags.three_d_array = tags.input_tags.string = self.image_shape is None
        return tags

    def _extractor(self) -> Extractor:
        return Extractor(**{field.name: getattr(self, field.name) for field in fields(Extractor)})

    def _images(self, X: Any, *, reset: bool) -> Any:
        _check_kinds(self.image_shape, self.n_jobs)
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
            if images.ndim < 3 or images.shape[2:] == (3,):
                raise ValueError(
                    f"X has shape {images.shape}; pass one image as [image], and flattened images "
                    "with image_shape="
                )
        return images


@checked
def _check_kinds(image_shape: tuple[int, ...] | None, n_jobs: int | None) -> None:
    """Stand in for the constructor, which scikit-learn forbids to check anything."""


def _describe(extractor: Extractor, numbered: tuple[int, Any]) -> NDArray[np.float64]:
    index, image = numbered
    try:
        pixels = read_pixels(image) if isinstance(image, str | os.PathLike) else image
        return extractor(pixels, threads=1)
    except ValueError as error:
        raise ValueError(f"image {index}: {error}") from error
