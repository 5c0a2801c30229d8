"""A second photograph as the empty scene: match its shift and exposure, then find what changed."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate.target._viewing import box_around

Floats = NDArray[np.float32]

_TILE = 384  # the side of the pictures that are correlated, in pixels
# Unrelated pictures give peaks of about 4.5 standard deviations.
_LEAST_PEAK = 7
_STEPS_PER_PIXEL = 32
_LANCZOS_LOBES = 4
_SAMPLES = 30_000
_TAIL = np.geomspace(0.0005, 0.04, 8)
_TONE_QUANTILES = np.concatenate([_TAIL, np.linspace(0.07, 0.93, 14), 1 - _TAIL[::-1]])
_TONE_SLACK = 0.03  # of the range of tones

_BLUR = 0.7  # pixels; it removes most noise, and what interpolation gets wrong
_LEAST_NOISE = 0.003  # of the mean level: about the rounding of 8 bits
_MOST_NOISE = 0.05  # of the mean level: more is no camera's noise
_LEVEL_GROUPS = np.array([0.5, 0.75, 0.9, 0.97])  # quantiles of brightness
_LEAST_EVIDENCE = 6  # of a changed pixel, as a multiple of the median
_OUTLINE_SHARE = 0.15
# Blobs of changed pixels weigh as their summed evidence. Those this light, beside the heaviest, go.
_SPECK_SHARE = 0.15
# What is left is a target if it has this many pixels, fills this much of its bounding box, and has
# this share of the weight of all blobs.
_LEAST_AREA, _LEAST_FILL, _LEAST_SHARE = 20, 0.1, 0.3


def matched(
    scene: Floats, empty: Floats, counted: NDArray[np.bool_]
) -> tuple[Floats, NDArray[np.bool_]]:
    """Move `empty` onto `scene`, and give it the same tones. Both are (channels, H, W).

    Returns the result, and those of the `counted` pixels that both photographs show.
    """
    shift = _shift(scene.mean(axis=0), empty.mean(axis=0))
    moved = _moved(empty, shift)
    # The mask may describe either photograph, so a pixel must count before and after the move.
    shared = np.zeros_like(counted)
    here, there = _overlap(counted.shape, np.rint(shift))
    shared[here] = counted[here] & counted[there]
    if shared.any():
        _match_tones(moved, scene, shared)
    return moved, shared


def _overlap(shape: tuple[int, ...], shift: NDArray[Any]) -> list[tuple[slice, ...]]:
    """Return the slices of the scene and of the empty scene that show the same things."""
    return [
        tuple(slice(max(int(s), 0), n + min(int(s), 0)) for s, n in zip(way, shape, strict=True))
        for way in (shift, -shift)
    ]


def _shift(scene: Floats, empty: Floats) -> NDArray[np.float64]:
    """Return how far down and across `empty` must move.

    Reduced copies give the shift roughly. A tile at full size, where the empty scene has most
    detail, gives the rest.
    """
    step = -(-max(scene.shape) // _TILE)
    rough = np.rint(step * _correlation_peak(_reduced(scene, step), _reduced(empty, step)))
    here, there = _overlap(scene.shape, rough)
    scene, empty = scene[here], empty[there]
    tops, lefts = (np.linspace(0, max(side - _TILE, 0), 3).astype(int) for side in scene.shape)
    tiles = [np.s_[top : top + _TILE, left : left + _TILE] for top in tops for left in lefts]
    tile = max(tiles, key=lambda one: np.abs(np.diff(empty[one][::2, ::2])).sum())
    return np.asarray(rough + _correlation_peak(scene[tile], empty[tile]))


def _reduced(grey: Floats, step: int) -> Floats:
    sums = np.add.reduceat(grey, np.arange(0, grey.shape[0], step), axis=0)
    return np.add.reduceat(sums, np.arange(0, grey.shape[1], step), axis=1)


def _correlation_peak(scene: Floats, empty: Floats) -> NDArray[np.float64]:
    """Return the shift by phase correlation, or zeros if no shift stands out from chance."""
    from scipy import fft

    shape = scene.shape
    taper = np.outer(*map(np.hanning, shape)).astype(np.float32)
    first, second = (fft.fft2(taper * (one - one.mean())) for one in (scene, empty))
    down, across = map(fft.fftfreq, shape)
    phases = np.exp(1j * np.angle(first * second.conj())) * (first * second != 0)
    # The finest detail is mostly noise, aliasing and JPEG's blocks.
    phases *= np.exp(-(down[:, None] ** 2 + across**2) / (2 * 0.2**2))
    correlation = fft.ifft2(phases).real
    if not correlation.max() > _LEAST_PEAK * correlation.std():
        return np.zeros(2)
    row, column = np.unravel_index(correlation.argmax(), shape)
    near = np.linspace(-1, 1, 2 * _STEPS_PER_PIXEL + 1)
    rows, columns = near + round(down[row] * shape[0]), near + round(across[column] * shape[1])
    # The same inverse transform, evaluated between the pixels.
    fine = np.exp(2j * np.pi * np.outer(rows, down)) @ phases
    fine = fine @ np.exp(2j * np.pi * np.outer(across, columns))
    row, column = np.unravel_index(fine.real.argmax(), fine.shape)
    return np.array([rows[row], columns[column]])


def _moved(planes: Floats, shift: NDArray[np.float64]) -> Floats:
    """Shift by whole pixels, and by the rest with Lanczos interpolation."""
    from scipy.ndimage import convolve1d

    whole = np.rint(shift)
    for axis, rest in enumerate(shift - whole, 1):
        if rest:
            places = np.arange(-_LANCZOS_LOBES, _LANCZOS_LOBES + 1) - rest
            taps = np.sinc(places) * np.sinc(np.clip(places / _LANCZOS_LOBES, -1, 1))
            planes = convolve1d(planes, taps / taps.sum(), axis)
    return np.roll(planes, whole.astype(int), axis=(1, 2))


def _match_tones(empty: Floats, scene: Floats, shared: NDArray[np.bool_]) -> None:
    """Give each channel of `empty` the quantiles of the scene's, in place.

    That undoes exposure, white balance and a camera's tone curve alike. The target is no part of
    that curve, so the pixels that fit worst are left out and the fit is repeated.
    """
    chosen = _sample(shared)
    for own, wanted in zip(empty, scene, strict=True):
        have, want = own.ravel()[chosen], wanted.ravel()[chosen]
        kept = np.ones(len(chosen), bool)
        for _ in range(4):
            knots = [np.quantile(values[kept], _TONE_QUANTILES) for values in (have, want)]
            errors = np.abs(np.interp(have, *knots) - want)
            kept = errors <= max(6 * np.median(errors), _TONE_SLACK * np.ptp(knots[1]))
        # Beyond the outer quantiles, the curve goes on with its mean slope.
        slope = np.ptp(knots[1]) / np.ptp(knots[0]) if np.ptp(knots[0]) else 1
        beyond = own - own.clip(knots[0][0], knots[0][-1])
        # A highlight that is clipped in the empty scene may be anything brighter in the scene.
        top = knots[0][-1] - _TONE_SLACK * np.ptp(knots[0])
        clipped = own > top
        # Clipped values pile up at the top. Otherwise they are true, even under a brighter target.
        just_below = (own > 2 * top - knots[0][-1]) & ~clipped
        if (clipped & (own <= 2 * knots[0][-1] - top)).sum() <= 2 * just_below.sum():
            clipped[:] = False
        own[:] = (np.interp(own, *knots) + slope * beyond).clip(wanted.min(), wanted.max())
        if clipped.mean() < 3 / 4:  # else it is a plain backdrop
            own[clipped] = wanted[clipped].clip(min=np.interp(top, *knots))


def compact_change(
    scene: Floats, empty: Floats, shared: NDArray[np.bool_], counted: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Find the one place where two matched photographs differ by more than their noise."""
    from scipy import ndimage

    evidence = _evidence(scene, empty, shared)
    blobs, _ = ndimage.label(evidence > _LEAST_EVIDENCE)
    weights = np.bincount(blobs[blobs > 0], evidence[blobs > 0], minlength=1)
    kept = weights > _SPECK_SHARE * weights.max()
    changed = kept[blobs]
    box = box_around(changed, 3)
    area = np.count_nonzero(changed)
    if (
        area < _LEAST_AREA
        or area < _LEAST_FILL * changed[box_around(changed)].size
        or weights[kept].sum() < _LEAST_SHARE * weights.sum()
    ):
        raise ValueError(
            "no target stands out between the scene and the empty scene: once they are matched in "
            "shift and exposure, they are the same, or differ in many places; give a mask, and no "
            "empty scene"
        )
    # The blur has widened the outline, so it is cut at a share of the target's own evidence.
    inside = changed[box] & (evidence[box] > _OUTLINE_SHARE * np.median(evidence[changed]))
    # Parts of a camouflaged target match what lay beneath it.
    closed = ndimage.binary_closing(np.pad(inside, 2), iterations=2)[2:-2, 2:-2]
    changed[box] = ndimage.binary_fill_holes(closed)
    if (ndimage.binary_dilation(changed[box]) & counted[box] & ~shared[box]).any():
        raise ValueError(
            "the target reaches beyond what the empty scene shows; give a mask, and no empty scene"
        )
    return np.asarray(changed)


def _evidence(scene: Floats, empty: Floats, shared: NDArray[np.bool_]) -> Floats:
    """Return each pixel's squared Mahalanobis distance from no change, over the median's.

    All are 0 if the two do not show one place.
    """
    from scipy.ndimage import gaussian_filter

    if not shared.any():
        return np.zeros(shared.shape, np.float32)
    change = gaussian_filter((scene - empty) * shared, (0, _BLUR, _BLUR), truncate=3)
    chosen = _sample(shared)
    noise, values = (one.reshape(len(one), -1)[:, chosen] for one in (change, scene))
    sizes = np.square(noise).sum(axis=0)
    quiet = sizes <= 9 * np.median(sizes)  # without the target
    noise, level = noise[:, quiet], np.abs(values).mean()
    if np.square(noise).mean() > max(
        values[:, quiet].var(axis=1).mean() / 2, (_MOST_NOISE * level) ** 2
    ):
        return np.zeros(shared.shape, np.float32)
    floor = _LEAST_NOISE * (level or 1)
    covariance = noise @ noise.T / noise.shape[1] + floor**2 * np.eye(len(noise))
    whitening = np.linalg.inv(np.linalg.cholesky(covariance)).astype(np.float32)
    evidence = np.square(np.tensordot(whitening, change, 1)).sum(axis=0)
    evidence /= max(np.median(evidence.ravel()[chosen]), 1)
    return np.asarray(evidence / _noise_by_level(evidence, empty.mean(axis=0), chosen), np.float32)


def _noise_by_level(evidence: Floats, grey: Floats, chosen: NDArray[np.intp]) -> NDArray[Any]:
    """Return how much noisier than most each pixel is. In linear light, highlights are noisier.

    The pixels of each brightness are judged by their lower quartile, which a target hardly moves.
    """
    order = chosen[np.argsort(grey.ravel()[chosen])]
    groups = [one for one in np.split(order, (len(order) * _LEVEL_GROUPS).astype(int)) if len(one)]
    levels = [np.median(grey.ravel()[group]) for group in groups]
    noises = np.array([np.quantile(evidence.ravel()[group], 0.25) for group in groups])
    usual = float(np.quantile(evidence.ravel()[chosen], 0.25))
    return np.asarray(np.interp(grey, levels, np.maximum(noises / max(usual, 0.25), 1)))


def _sample(shared: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return the flat indices of some of these pixels, spread over the picture."""
    step = shared.size // _SAMPLES | 1
    chosen = step * np.flatnonzero(shared.ravel()[::step])
    return chosen if len(chosen) > _SAMPLES // 100 else np.flatnonzero(shared)
