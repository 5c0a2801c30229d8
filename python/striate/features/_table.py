"""The features of many files, as a table on disk."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from striate import batch
from striate._arguments import checked
from striate._optional import optional
from striate.bank import KernelBank
from striate.features._extractor import Extractor, channel_count
from striate.features._inputs import gather
from striate.io import PathLike, read_channels, read_mask, read_pixels, write_table

# The core computes in float32, so further digits would be noise.
_DIGITS = ".7g"


@dataclass(frozen=True)
class Summary:
    """What `write_features` did.

    Attributes
    ----------
    rows : int
        Rows in the table, failed ones included.
    resumed : int
        Rows that an earlier run had computed.
    failures : dict
        The reason for each failed row, by its index.
    """

    rows: int
    resumed: int
    failures: dict[int, str] = field(repr=False)


@checked
def write_features(
    inputs: PathLike | Iterable[PathLike],
    out: PathLike,
    extractor: Extractor | None = None,
    *,
    page: int | None = None,
    channel: int | None = None,
    scale: float = 1.0,
    channels: int | Sequence[str] | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    restart: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> Summary:
    """Write one row of features per image, continuing an earlier run if there was one.

    The columns are ``path``, those of any manifest, ``width``, ``height``, the features, and
    ``error``. A file that cannot be used gets a row with the reason and no features.

    Parameters
    ----------
    inputs : path or iterable of path
        Image files, folders (with their subfolders), and CSV manifests. A manifest has a ``path``
        column, and may have ``mask``, ``mask_label``, ``page``, ``channel``, ``scale`` and any
        others to carry along. Its paths are relative to its own folder.
    out : path
        A ``.csv``, ``.tsv`` or ``.parquet`` file. ``OUT.json`` gets the version and settings, and
        ``OUT.journal`` what is needed to continue.
    extractor : Extractor, optional
        The feature sets and their settings.
    page, channel, scale : optional
        For the files that no manifest gives them for. See `striate.imread` and `Extractor`.
    channels : int or sequence of str, optional
        Measure each channel alone, in columns of its own: give their number, or a name for each.
        Files are then read by `striate.io.read_channels`.
    executor, threads, restart, overwrite, progress : optional
        See `striate.batch.run`.

    Examples
    --------
    >>> import tempfile, numpy as np
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.save(f"{folder}/diagonal.npy", np.eye(32))
    ...     write_features(folder, f"{folder}/features.csv")
    Summary(rows=1, resumed=0)
    """
    extractor = extractor or Extractor()
    _check_format(Path(out))
    sources = [Path(inputs)] if isinstance(inputs, str | os.PathLike) else [*map(Path, inputs)]
    defaults = {"page": page, "channel": channel, "scale": float(scale)}
    listed = gather(sources, defaults)

    count = None if channels is None else channel_count(channels)
    _check_channels(channel, count)
    names = extractor.names if channels is None else extractor.channel_names(channels)

    # A setting that no image can satisfy is refused now, not once in every row.
    if "scale" not in listed.headings:
        extractor(np.zeros(np.maximum(32, extractor._settings.grid)), scale=scale, threads=1)

    computed = {"width": int, "height": int, **dict.fromkeys(names, float)}
    own = {**computed, "error": str}
    carried = {
        key: f"manifest_{heading}" if key in own else heading
        for key, heading in listed.headings.items()
    }
    with batch.run(
        partial(_describe_file, extractor, count),
        listed.jobs,
        out=out,
        sources=sources,
        settings={"table": "features", **_recorded(extractor), **defaults, "channels": count},
        executor=executor,
        threads=threads,
        restart=restart,
        overwrite=overwrite,
        progress=progress,
    ) as results:
        rows = (
            {carried[key]: cell or None for key, cell in cells.items()}
            | ({"error": error} if error else dict(zip(computed, values, strict=True)))
            for cells, (values, error) in zip(listed.cells, results, strict=True)
        )
        write_table(out, dict.fromkeys(carried.values(), str) | own, rows)
    return Summary(len(results), results.resumed, results.failures)


def _check_format(out: Path) -> None:
    if out.suffix.lower() == ".parquet":
        optional("pyarrow", "parquet")  # now, not after hours of work
    elif out.suffix.lower() not in (".csv", ".tsv"):
        raise ValueError(f"the table's name must end in .csv, .tsv or .parquet, and is {out}")


def _check_channels(channel: int | None, count: int | None) -> None:
    if channel is not None and count is not None:
        raise ValueError("channel picks one channel, and channels measures all; give only one")


def _recorded(extractor: Extractor) -> dict[str, Any]:
    """The extractor's settings, for the journal and ``OUT.json``."""
    settings = {one.name: getattr(extractor, one.name) for one in fields(extractor)}
    sets = [one if isinstance(one, str) else _recorded_bank(one) for one in extractor.sets]
    return settings | {"sets": sets}


def _recorded_bank(bank: Any) -> dict[str, Any]:
    """A bank's settings, with a digest in place of any kernels."""
    settings = {"bank": type(bank).__name__, **asdict(bank)}
    if isinstance(bank, KernelBank):
        digest = hashlib.sha256()
        for kernel in bank.kernels:
            digest.update(repr(np.shape(kernel)).encode() + np.asarray(kernel, "<c16").tobytes())
        settings |= {"kernels": len(bank.kernels), "sha256": digest.hexdigest()}
    return settings


def _describe_file(
    extractor: Extractor,
    count: int | None,
    *,
    path: Path,
    page: int | None,
    channel: int | None,
    scale: float,
    threads: int,
    mask: Path | None = None,
    mask_label: str | None = None,
) -> list[float]:
    _check_channels(channel, count)
    if count is None:
        pixels, axis = read_pixels(path, page=page, channel=channel), None
    else:
        pixels, axis = read_channels(path, count, page=page), -1
    region = None
    if mask is not None:  # a background is as fair a region as a specimen, so neither is assumed
        region = read_mask(
            mask, pixels.shape[:2], label=mask_label, if_inverted="ask", picture=path
        )
    try:
        values = extractor(pixels, mask=region, scale=scale, channel_axis=axis, threads=threads)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    rounded = (float(format(value, _DIGITS)) for value in values.ravel().tolist())
    return [pixels.shape[1], pixels.shape[0], *rounded]
