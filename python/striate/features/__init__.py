"""Describe each image by one row of named numbers.

`Extractor` does one image, `write_features` does files and folders, and `FeatureTransformer` is
the step for a scikit-learn pipeline.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("FeatureTransformer")  # `import *` must work without scikit-learn
