"""Results as versioned ``.npz`` files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from striate._arguments import checked
from striate.io._saving import PathLike, atomic


@checked
def save_arrays(path: PathLike, kind: str, version: int, arrays: Mapping[str, ArrayLike]) -> None:
    """Save arrays, numbers and strings as a ``.npz`` file that `numpy.load` also opens.

    Parameters
    ----------
    path : path
        Used as given; no suffix is added.
    kind : str
        What the file holds, such as ``"profile study"``. Stored as ``format``.
    version : int
        The layout of that kind. Stored as ``format_version``.
    arrays : mapping
        The contents. Objects that would need pickling are refused.
    """
    contents: dict[str, Any] = {**arrays, "format": kind, "format_version": version}
    for name, value in contents.items():
        if np.asarray(value).dtype.hasobject:
            raise ValueError(f"{name!r} cannot be saved: it is not made of numbers or strings")
    with atomic(path) as temporary, temporary.open("wb") as file:
        np.savez(file, **contents)


@checked
def load_arrays(path: PathLike, kind: str, version: int) -> dict[str, NDArray[Any]]:
    """Load what `save_arrays` wrote, if it is of this `kind` and no newer than `version`.

    Numbers and strings come back as 0-d arrays, and ``format_version`` is among them.
    """
    with Path(path).open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                arrays = dict(archive)
        except Exception as error:  # zipfile, zlib and NumPy each have their own types
            raise ValueError(f"{path} is damaged, or is not a saved {kind} ({error})") from error
    found = str(arrays.pop("format", "other arrays"))
    if found != kind or "format_version" not in arrays:
        raise ValueError(f"{path} is not a saved {kind}: it holds {found}")
    if arrays["format_version"] > version:
        raise ValueError(
            f"{path} has format version {arrays['format_version']}, and this Striate reads up to "
            f"{version}; upgrade Striate"
        )
    return arrays
