"""Describe each image by one row of named numbers.

`Extractor` does one image, `write_features` does files and folders, and `FeatureTransformer` is
the step for a scikit-learn pipeline.
"""

from typing import TYPE_CHECKING

from striate.features._extractor import Extractor
from striate.features._table import Summary, write_features

if TYPE_CHECKING:
    from striate.features._transformer import FeatureTransformer as FeatureTransformer

__all__ = ["Extractor", "Summary", "write_features"]


def __getattr__(name: str) -> object:
    if name != "FeatureTransformer":
        raise AttributeError(f"module 'striate.features' has no attribute {name!r}")
    from striate._optional import optional

    optional("sklearn", "sklearn")
    from striate.features._transformer import FeatureTransformer

    return FeatureTransformer
