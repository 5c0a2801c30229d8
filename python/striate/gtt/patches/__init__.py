"""The maximum-likelihood study of 2-D patches, which the GTT paper leaves for future work."""

from striate.gtt.patches.pipeline import ml_patches
from striate.gtt.patches.study import PatchStudy

__all__ = ["PatchStudy", "ml_patches"]
