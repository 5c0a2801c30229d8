"""The features of many files, as a table on disk."""

from __future__ import annotations

import os
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from striate import batch
from striate._arguments import checked
from striate._optional import optional
from striate.features._extractor import Extractor
from striate.features._inputs import gather
from striate.io import PathLike, read_mask, read_pixels, write_table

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

    # A setting that no image can satisfy is refused now, not once in every row.
    if "scale" not in listed.headings:
        extractor(np.zeros((32, 32)), scale=scale, threads=1)

    computed = {"width": int, "height": int, **dict.fromkeys(extractor.names, float)}
    own = {**computed, "error": str}
    carried = {
        key: f"manifest_{heading}" if key in own else heading
        for key, heading in listed.headings.items()
    }
    with batch.run(
        partial(_describe_file, extractor),
        listed.jobs,
        out=out,
        sources=sources,
        settings={"table": "features", **asdict(extractor), **defaults},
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


def _describe_file(
    extractor: Extractor,
    *,
    path: Path,
    page: int | None,
    channel: int | None,
    scale: float,
    threads: int,
    mask: Path | None = None,
    mask_label: str | None = None,
) -> list[float]:
    pixels = read_pixels(path, page=page, channel=channel)
    region = None
    if mask is not None:  # a background is as fair a region as a specimen, so neither is assumed
        region = read_mask(mask, pixels.shape, label=mask_label, if_inverted="ask")
    try:
        values = extractor(pixels, mask=region, scale=scale, threads=threads)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    return [pixels.shape[1], pixels.shape[0], *(float(format(v, _DIGITS)) for v in values.tolist())]
