"""The test of a study's classes against noise, for profiles and for patches."""

from __future__ import annotations

from typing import overload

from striate._arguments import checked
from striate.gtt._model.patch_evidence import FEWEST_CELLS, PatchEvidence, patch_evidence
from striate.gtt._model.profile_evidence import ClassEvidence, profile_evidence
from striate.gtt._modes.patch_study import PatchStudy
from striate.gtt._modes.profile_study import ProfileStudy


def has_classes_to_test(study: ProfileStudy | PatchStudy) -> bool:
    """Tell whether a study has enough bins or cells for `class_evidence`."""
    return len(study.fragile) >= FEWEST_CELLS


@overload
def class_evidence(study: ProfileStudy) -> ClassEvidence: ...
@overload
def class_evidence(study: PatchStudy) -> PatchEvidence: ...
@checked
def class_evidence(study: ProfileStudy | PatchStudy) -> ClassEvidence | PatchEvidence:
    """Test whether a study shows feature classes, or only what noise would show.

    The null is a Gaussian process of any spectrum, whose most likely forms are linear in the jet.
    Classes are `.supported` if the modes depart from it, and their form changes abruptly with the
    jet. The tests need only the modes, so any second-order study will do, saved ones included.

    Examples
    --------
    >>> from striate import gtt
    >>> leaves = [gtt.dead_leaves((256, 256), seed=seed) for seed in range(4)]
    >>> gtt.class_evidence(gtt.ml_profiles(leaves, 50_000, 1, resamples=0)).supported
    True
    >>> gtt.class_evidence(gtt.ml_profiles("brownian", 50_000, 1)).supported
    False
    """
    if not has_classes_to_test(study):
        raise ValueError(
            f"classes can be tested only in a second-order study, of {FEWEST_CELLS} cells or more"
        )
    return patch_evidence(study) if isinstance(study, PatchStudy) else profile_evidence(study)
