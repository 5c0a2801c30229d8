"""The maximum-likelihood study of 1-D profiles (the paper's section 3)."""

from __future__ import annotations

import operator
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from striate._arguments import checked
from striate._core import mode as _mode
from striate._core import profiles as _profiles
from striate._light import Encoding
from striate._memory import require_memory
from striate.gtt._modes.examples import Example, surroundings
from striate.gtt._modes.profile_study import ProfileStudy
from striate.gtt._modes.resampling import random_halves
from striate.gtt._modes.search import BinMode, BinSearch, gather, gather_halves, support
from striate.gtt._sampling.estimator import Levels, Method, chosen_levels, chosen_pessimism
from striate.gtt._sampling.imaging import Imaging, common_encoding
from striate.gtt._sampling.profiles import (
    Draw,
    Origins,
    profile_origins,
    sample_repeat,
    sample_usable,
)
from striate.gtt._sampling.runner import MODES_IN_FLIGHT, Runner, stages
from striate.gtt._sampling.settings import Settings, black_space
from striate.gtt._sampling.sources import Fault, Picture, Source
from striate.gtt.geometry import SIGMA, bin_phases, canonical_jet

_BYTES_PER_PROFILE = 300
_JETS_KEPT = 50_000


@checked
def ml_profiles(
    source: Source,
    count: int = 3_300_000,
    repeats: int = 3,
    seed: int = 0,
    *,
    order: int = 2,
    method: Method = "robust",
    levels: Levels | None = None,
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
    resamples: int = 8,
    pessimism: float | None = None,
    shrinkage: float = _mode.SHRINKAGE,
    progress: bool | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
) -> ProfileStudy:
    """Find the most likely 1-D profile at each phase of the jet, in a collection of images.

    Profiles of 64 samples are read along random lines, scaled to the canonical jet, sorted into 33
    phase bins, and black-projected. `striate.find_mode` then finds each bin's mode under the
    apodized metric. Images are read one at a time, and memory is about 300 bytes times `count`.

    Parameters
    ----------
    source : path, list of paths or arrays, "gaussian" or "brownian"
        A folder is searched with its subfolders. Images need 64 x 64 pixels. Smaller and flat ones
        are skipped with a warning, and an unreadable one is an error.
    count : int
        Profiles in each repeat, shared equally among the images. Fewer give more blurred modes.
    repeats : int
        Studies with fresh random lines.
    seed : int
        The only source of randomness.
    order : {2, 1}
        Of the jet. The first-order study has a single bin, and needs twice the memory.
    method : {"robust", "published"}
        "robust" gives no image more than a sixteenth of a mode's weight, or twice an equal share
        if there are under 32. "published" pools all profiles as the paper does, so that one
        photograph can decide a mode.
    levels : {"all", "finest", "coarser"}, optional
        Of the five-level quad tree. By default the finest, or all for the published method.
    subset : {"light", "dark", "flattish", "steep"}, optional
        Keep that half of each image's profiles, or a quarter, as in ``"light steep"``. More are
        drawn, so that `count` remain.
    blur : float
        A Gaussian σ in pixels, added to the images.
    negate : bool
        Exchange light and dark.
    log : bool
        Study the logarithm of the light.
    point_spread : float, default 0.8
        The camera's blur, as a Gaussian σ in pixels. The coarser levels are given the same.
    encoding : {"srgb", "linear"}, optional
        Files are read by `striate.io.read_light`, which asks if one does not say. Arrays are
        linear by default. Profiles that touch masked or no-data pixels are dropped as clipped.
    white : float, optional
        The stored value of full intensity, for sRGB images with fewer bits than their type.
    page, channel : int, optional
        Which to read of each file, as for `striate.imread`.
    keep_clipped : bool
        Keep profiles that touch saturated pixels. By default they are dropped and counted.
    resamples : int
        Random halves of the images to repeat the study on, for intervals. It takes 4 images.
    pessimism, shrinkage : float, optional
        As for `striate.find_mode`. The robust method's pessimism rises with the count, from 5 to
        about 16 at the default. The published one's is 5.
    progress : bool, optional
        Show a progress bar. By default, only on a terminal.
    executor : concurrent.futures.Executor, optional
        Where to sample the images and find the modes. The result is the same.
    threads : int, optional
        Without an executor, the threads to use. The result is the same.

    Examples
    --------
    >>> from striate import gtt
    >>> study = gtt.ml_profiles("brownian", count=100_000, repeats=1)
    >>> study.profiles.shape
    (1, 33, 64)
    >>> bool(gtt.apodized_distance(study.mean[16], gtt.icon(0, "roughness")) < 0.1)
    True
    """
    settings = Settings(
        count=count,
        repeats=repeats,
        seed=seed,
        order=order,
        levels=chosen_levels(method, levels),
        subset=subset or "",
        resamples=resamples,
        # A first-order bin holds every phase, and a wider aperture there would blur shifted edges.
        pessimism=chosen_pessimism(method, pessimism, count / _profiles.BINS),
        shrinkage=shrinkage,
        imaging=Imaging(
            encoding, point_spread, blur, negate, keep_clipped, white, log, page, channel
        ),
        method=method,
    )
    if operator.index(count) < (fewest := 2 * settings.bins * settings.needed):
        raise ValueError(
            f"too few profiles: count is {count}, and at least {fewest} are needed for each bin "
            f"to have {settings.needed}"
        )
    copies = 2 if order == 1 else 1  # The mode finder copies a bin.
    require_memory(
        count * copies * _BYTES_PER_PROFILE, f"a study of {count} profiles", "lower the count"
    )
    origins = profile_origins(source, settings)
    # One repeat's profiles are nearly all of the memory, so repeats take turns in it.
    room = None if executor else np.empty((count, len(black_space(order).basis)), np.float32)
    with stages(2 * repeats, executor, threads, progress) as runner:
        sample = partial(sample_repeat, settings=settings, runner=runner, room=room)
        origins, draws, skipped = sample_usable(origins, sample, runner)
        done = []
        for repeat in range(repeats):
            draws = draws or _unchanged(sample(origins, repeat))
            done.append(_find_modes(origins, draws, repeat, settings, runner))
            draws.clear()
    return _assemble(done, origins, skipped, settings)


class _Repeat(NamedTuple):
    modes: list[BinMode]
    counts: NDArray[np.int64]
    tally: NDArray[np.int64]  # Drawn, clipped and flat.
    jets: NDArray[np.float32]
    examples: tuple[Example, ...]
    encoding: str


def _unchanged(draws: list[Draw | Fault]) -> list[Draw]:
    if faults := [draw.message for draw in draws if isinstance(draw, Fault)]:
        raise ValueError(f"an image changed during the study: {faults[0]}")
    return [draw for draw in draws if isinstance(draw, Draw)]


def _find_modes(
    origins: Origins, draws: list[Draw], repeat: int, settings: Settings, runner: Runner
) -> _Repeat:
    counts = np.diff([draw.starts for draw in draws]).sum(axis=0)
    tally = np.sum([(draw.drawn, draw.clipped, draw.flat) for draw in draws], axis=0)
    _require_enough(counts, tally, settings)
    pictures = [origin for origin in origins if isinstance(origin, Picture)]
    halves = random_halves(len(pictures), settings.resamples, settings.seed)

    threads = runner.share(min(settings.bins, MODES_IN_FLIGHT))
    search = BinSearch(
        settings.method,
        len(pictures),
        settings.pessimism,
        settings.shrinkage,
        threads,
        halves[repeat :: settings.repeats],
    )
    bins = [[draw.bin(k) for draw in draws] for k in range(settings.bins)]
    modes = runner.map(search, bins, "finding modes", MODES_IN_FLIGHT)

    step = 1 + settings.count // _JETS_KEPT
    jets = np.concatenate(
        [draw.jets[: draw.starts[-1]][i % step :: step] for i, draw in enumerate(draws)]
    )
    shown = sorted({0, len(modes) // 2, len(modes) - 1}) if pictures and repeat == 0 else []
    nearest = [(k, *modes[k].nearest) for k in shown]
    contexts = runner.map(
        surroundings, [(pictures[i], draws[i].place(k, row), settings) for k, i, row in nearest]
    )
    examples = tuple(
        Example(
            k,
            i,
            draws[i].place(k, row),
            draws[i].profiles(draws[i].starts[k] + row, settings.order),
            *context,
        )
        for (k, i, row), context in zip(nearest, contexts, strict=True)
    )
    return _Repeat(modes, counts, tally, jets, examples, common_encoding(d.encoding for d in draws))


def _require_enough(
    counts: NDArray[np.int64], tally: NDArray[np.int64], settings: Settings
) -> None:
    if (fewest := counts.min()) >= settings.needed:
        return
    enough = 2 * settings.needed * settings.count // max(fewest, 1)
    advice = f"Raise the count to about {enough}, or add more varied images"
    if 2 * tally[1] > tally[0]:
        advice = "If black and white are meant, as in a drawing, ask to keep clipped profiles"
    raise ValueError(
        f"too few profiles: the bin at phase {bin_phases(len(counts))[counts.argmin()]:.2f} has "
        f"{fewest}, and needs {settings.needed}. Of {tally[0]} drawn, {tally[1]} were clipped and "
        f"{tally[2]} flat. {advice}"
    )


def _assemble(
    done: list[_Repeat], origins: Origins, skipped: list[Fault], settings: Settings
) -> ProfileStudy:
    modes = [repeat.modes for repeat in done]
    names = tuple(origin.name for origin in origins if isinstance(origin, Picture))
    phases = bin_phases(settings.bins)
    jets = (canonical_jet(phases) * (1, 1, SIGMA))[:, : settings.order + 1]
    space = black_space(settings.order)
    drawn, clipped, flat = np.sum([repeat.tally for repeat in done], axis=0).tolist()
    return ProfileStudy(
        phases=phases,
        profiles=space.restore(gather(modes, "location"), jets),
        leading_shares=np.where(bool(names), gather(modes, "leading_share"), np.nan),
        counts=np.array([repeat.counts for repeat in done]),
        resampled=space.restore(gather_halves(modes), jets),
        jets=done[0].jets,
        drawn=drawn,
        clipped=clipped,
        flat=flat,
        skipped=tuple(fault.message for fault in skipped),
        examples=done[0].examples,
        settings=settings,
        encoding=done[0].encoding,
        **support(modes, names),
    )
