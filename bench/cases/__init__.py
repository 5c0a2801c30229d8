"""The calls that `functions.py` times."""

from cases import features, filters, local, patterns, plumbing, targets, textons  # noqa: F401
from cases.registry import CASES

__all__ = ["CASES"]
