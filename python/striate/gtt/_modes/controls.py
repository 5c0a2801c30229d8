"""The control studies behind the paper's figures 6, 8, 11, 12 and 13."""

from __future__ import annotations

import warnings
from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from striate._arguments import checked
from striate.gtt._modes.profile_study import ProfileStudy
from striate.gtt._modes.profiles import ml_profiles
from striate.gtt._sampling.profiles import NOISE_ICONS
from striate.gtt._sampling.sources import Source

_BLURS = (0.8, 1.4, 2.0, 2.6)  # Pixels.
_BLUR_RESAMPLES = 6


@dataclass(frozen=True, eq=False, repr=False)
class Controls:
    """The result of `run_controls`.

    Attributes
    ----------
    studies : dict of ProfileStudy
        By name: "gaussian", "brownian", "finest", "coarser", "log", "flattish", "blur 0.8" and so
        on, and the name of the other method: "published" or "robust".
    failures : dict of str
        Why any of them could not be run, such as images too small for the coarser levels.
    """

    studies: dict[str, ProfileStudy]
    failures: dict[str, str]

    def __repr__(self) -> str:
        return f"Controls({', '.join(self.studies)})"

    def named(self, *prefixes: str) -> dict[str, ProfileStudy]:
        """Return the studies whose names start with any of these."""
        return {name: study for name, study in self.studies.items() if name.startswith(prefixes)}


@checked
def run_controls(
    source: Source,
    study: ProfileStudy,
    *,
    progress: bool | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
) -> Controls:
    """Repeat a second-order study once on each noise, and once with each of nine changes.

    Parameters
    ----------
    source : path, or list of paths or arrays
        The images that `study` was made from.
    study : ProfileStudy
        Gives the count and all other settings.
    progress, executor, threads
        As for `ml_profiles`.
    """
    if study.settings.order != 2 or not study.images:
        raise ValueError("the controls need a second-order study of images")
    settings = asdict(study.settings)
    imaging = settings.pop("imaging")
    settings.update(repeats=1, resamples=0, progress=progress, executor=executor, threads=threads)
    on_images = {**settings, **imaging, "source": source}
    other = "published" if study.settings.method == "robust" else "robust"
    # Figure 11 has intervals, so the blurred studies are resampled too.
    blurred = {**on_images, "resamples": min(study.settings.resamples, _BLUR_RESAMPLES)}
    plans: dict[str, dict[str, Any]] = {
        **{
            name: {**settings, "source": name, "levels": None, "subset": None}
            for name in NOISE_ICONS
        },
        **{name: {**on_images, "levels": name} for name in ("finest", "coarser")},
        other: {**on_images, "method": other, "levels": None, "pessimism": None},
        "log": {**on_images, "log": True},
        "flattish": {**on_images, "subset": "flattish"},
        **{f"blur {blur}": {**blurred, "blur": np.hypot(imaging["blur"], blur)} for blur in _BLURS},
    }
    controls = Controls({}, {})
    for name, plan in plans.items():
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "skipped")  # Each study lists its own.
                controls.studies[name] = ml_profiles(**plan)
        except ValueError as error:
            controls.failures[name] = str(error)
    return controls
