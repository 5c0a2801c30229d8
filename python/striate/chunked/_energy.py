"""A bank's energy, chunk by chunk."""

import math
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from striate._arguments import checked
from striate._arrays import thread_count
from striate.bank import GaborBank, KernelBank, LogGaborBank
from striate.chunked._dask import da
from striate.chunked._windows import Core, Images, Windows, require_error

_Bank = LogGaborBank | GaborBank | KernelBank
_PROBE_REACHES = [72 * 2**i for i in range(7)]


@checked
def energy(
    bank: _Bank,
    array: Any,
    *,
    error: float = 1e-3,
    channel_axis: int | None = None,
    threads: int | None = 1,
) -> da.Array:
    """``bank.energy(array)`` as a lazy Dask array, (..., *bank.shape, H, W).

    Parameters
    ----------
    array
        A Dask or Zarr array, (..., H, W) or (..., H, W, 3), with any chunks.
    error
        From 1e-4 to 0.1. It sets each chunk's `halo`. A `KernelBank` loses nothing to chunks.
    channel_axis
        Filter each channel alone; the channels become the first axis.
    threads
        For each task. Dask already runs one task on each core.

    Examples
    --------
    >>> energy(GaborBank([4, 8]), da.ones((50_000, 80_000), chunks=1000)).chunksize
    (2, 8, 1000, 1000)
    """
    thread_count(threads)
    images = Images.of(array, channel_axis)
    windows = Windows(
        images,
        _halo(bank, float(error), max(images.shape)),
        4 * math.prod(bank.shape) / bank.stride**2,
        wraps=bank.boundary == "periodic",
        transformed=True,
        step=bank.stride,
    )
    return windows.map(partial(_core_energy, bank, threads), before=bank.shape)


@checked
def halo(bank: _Bank, error: float = 1e-3) -> tuple[int, int]:
    """The rows and the columns of its surroundings that a chunk needs on each side.

    Outside them lies at most `error` of any filter's impulse response, summed in magnitude. The
    impulse is a 2 x 2 square, which has no power at the Nyquist frequency. A filter that is cut off
    there rings without end, but only for a pattern that alternates from pixel to pixel.

    Examples
    --------
    >>> halo(KernelBank([np.ones((5, 31))]))
    (2, 15)
    """
    return _halo(bank, float(error), math.inf)


def _core_energy(bank: _Bank, threads: int | None, window: Any, core: Core) -> NDArray[np.float32]:
    rows, columns = (slice(one.start // bank.stride, -(-one.stop // bank.stride)) for one in core)
    return bank.energy(window, threads=threads)[..., rows, columns]


def _halo(bank: _Bank, error: float, longest: float) -> tuple[int, int]:
    """As `halo`, but it stops measuring once it is clear that no side can be cut."""
    require_error(error)
    if isinstance(bank, KernelBank):
        rows, columns = np.max([np.shape(kernel) for kernel in bank.kernels], axis=0).tolist()
        return rows // 2, columns // 2
    plain = replace(bank, boundary="reflect", tolerance=1e-4, stride=1)
    for reach in _PROBE_REACHES:
        found = _measured_halo(plain, error, reach)
        trusted = 3 * reach // 4  # further out, the probe's border folds the response back
        if max(found) <= trusted or 2 * min(*found, trusted) >= longest:
            return found
    raise ValueError(
        f"the bank's filters reach over {trusted} pixels, which is too far for chunks; "
        "shrink the array and the wavelengths, or allow a larger error"
    )


@lru_cache
def _measured_halo(bank: _Bank, error: float, reach: int) -> tuple[int, int]:
    # The mirror at the top completes the square. The half of the response that lies above it is
    # the lower half turned round, as far as magnitudes go.
    probe = np.zeros((reach, 2 * reach), np.float32)
    probe[0, reach - 1 : reach + 1] = 1
    halos = []
    for *_, response in bank.iter_responses(probe):
        weights = np.abs(response)
        down, across = weights.sum(axis=1, dtype=float), weights.sum(axis=0, dtype=float)
        allowed = error * down.sum() / 2  # each axis may lose half
        by_distance = down, across[reach:] + across[reach - 1 :: -1]
        halos.append([np.count_nonzero(np.cumsum(line[::-1]) > allowed) for line in by_distance])
    rows, columns = np.max(halos, axis=0).tolist()
    return rows, columns
