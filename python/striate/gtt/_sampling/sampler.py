"""The profiles that a study is made from, for analyses of one's own."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from striate._arguments import checked
from striate._core import mode as _mode
from striate._core import profiles as _profiles
from striate._light import Encoding
from striate._memory import require_memory
from striate.gtt._sampling.estimator import Levels, chosen_levels
from striate.gtt._sampling.imaging import Imaging
from striate.gtt._sampling.profiles import profile_origins, sample_repeat, sample_usable
from striate.gtt._sampling.runner import stages
from striate.gtt._sampling.settings import Settings
from striate.gtt._sampling.sources import Picture, Source
from striate.gtt.geometry import SAMPLES

_BYTES_PER_PROFILE = 1500  # With the copies on the way.


@dataclass(frozen=True, eq=False, repr=False)
class ProfileSample:
    """The result of `sample_profiles`. Its rows are in random order.

    Attributes
    ----------
    profiles : ndarray of float32, (n, 64)
        In canonical form: they measure to m0 = 0 and (m1, σ·m2) = (cos θ, sin θ).
    jets : ndarray, (n, 2)
        m1 and σ·m2 before scaling, with each image's range as the unit, or as logs.
    origins : ndarray, (n,)
        Each profile's image, as an index into `images`; -1 for noise.
    places : ndarray, (n, 4)
        x and y of the centre, and of the step between samples, in the image's pixels.
    images, skipped : tuple of str
        The names of the images used, and why any others were not.
    clipped, flat : int
        The profiles dropped for each reason.
    """

    profiles: NDArray[np.float32]
    jets: NDArray[np.float32]
    origins: NDArray[np.int64]
    places: NDArray[np.float32]
    images: tuple[str, ...]
    skipped: tuple[str, ...]
    clipped: int
    flat: int

    @property
    def phases(self) -> NDArray[np.float32]:
        """Each profile's θ: −π/2 is a light bar, 0 an edge and π/2 a dark bar."""
        return np.asarray(np.arctan2(self.jets[:, 1], self.jets[:, 0]))

    def __repr__(self) -> str:
        return f"ProfileSample({len(self.profiles)} profiles from {len(self.images)} images)"


@checked
def sample_profiles(
    source: Source,
    count: int = 100_000,
    seed: int = 0,
    *,
    order: int = 2,
    levels: Levels = "finest",
    subset: str | None = None,
    blur: float = 0.0,
    negate: bool = False,
    log: bool = False,
    point_spread: float = _profiles.POINT_SPREAD,
    encoding: Encoding | None = None,
    white: float | None = None,
    page: int | None = None,
    channel: int | None = None,
    keep_clipped: bool = False,
    threads: int | None = None,
) -> ProfileSample:
    """Read canonical 1-D profiles along random lines in a collection of images.

    They are the first repeat of `ml_profiles` with the same arguments, which are described there.
    Clipped and flat profiles are dropped, so there may be fewer than `count`.

    Examples
    --------
    >>> from striate import gtt
    >>> sample = gtt.sample_profiles([gtt.dead_leaves((128, 128))], count=1000)
    >>> sample.profiles.shape
    (1000, 64)
    >>> edges = sample.profiles[abs(sample.phases) < 0.1]
    """
    if operator.index(count) < 1:
        raise ValueError(f"count must be at least 1, not {count}")
    require_memory(count * _BYTES_PER_PROFILE, f"a sample of {count} profiles", "lower the count")
    settings = Settings(
        count=count,
        repeats=1,
        seed=seed,
        order=order,
        levels=chosen_levels("robust", levels),
        subset=subset or "",
        resamples=0,
        pessimism=_mode.PESSIMISM,
        shrinkage=_mode.SHRINKAGE,
        imaging=Imaging(
            encoding, point_spread, blur, negate, keep_clipped, white, log, page, channel
        ),
    )
    with stages(1, None, threads, False) as runner:
        sample = partial(sample_repeat, settings=settings, runner=runner, room=None)
        origins, draws, skipped = sample_usable(profile_origins(source, settings), sample, runner)

    names = tuple(origin.name for origin in origins if isinstance(origin, Picture))
    sizes = [draw.starts[-1] for draw in draws]
    total = sum(sizes)
    profiles, jets, places = (np.empty((total, n), np.float32) for n in (SAMPLES, 2, 4))
    owners = np.empty(total, np.int64)
    shuffled = np.split(np.random.default_rng(seed).permutation(total), np.cumsum(sizes)[:-1])
    for index, (draw, rows) in enumerate(zip(draws, shuffled, strict=True)):
        kept = slice(len(rows))
        profiles[rows], jets[rows] = draw.profiles(kept, order), draw.jets[kept]
        places[rows], owners[rows] = (draw.places[kept], index) if names else (np.nan, -1)
    return ProfileSample(
        profiles,
        jets,
        owners,
        places,
        names,
        skipped=tuple(fault.message for fault in skipped),
        clipped=sum(draw.clipped for draw in draws),
        flat=sum(draw.flat for draw in draws),
    )
