"""Write files whole or not at all, and never over an input."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

PathLike = str | os.PathLike[str]


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path that takes the name `path` once the block has succeeded.

    The temporary file is hidden, lies beside `path` and has its suffix, so writers that choose a
    format by name still work. Missing folders are created.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "note.txt")
    ...     with atomic(path) as temporary:
    ...         _ = temporary.write_text("whole")
    ...         print(path.exists())
    ...     print(path.read_text())
    False
    whole
    """
    check_outputs([path], [])
    final = Path(path).resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    temporary = final.with_name(f".partial-{os.urandom(6).hex()}{Path(path).suffix}")
    try:
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        if final.exists():
            temporary.chmod(final.stat().st_mode)
        temporary.replace(final)
    except OSError as error:
        if error.errno and str(error.filename or temporary) == str(temporary):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        temporary.unlink(missing_ok=True)


def check_outputs(outputs: Iterable[PathLike], inputs: Iterable[PathLike]) -> None:
    """Refuse outputs that would replace an input, a folder or a device.

    Files are compared by identity, so links and other spellings of a name are caught.
    """
    existing = [Path(output) for output in outputs if Path(output).exists()]
    for output in existing:
        if not output.is_file():
            raise ValueError(f"{output} is a folder or a device; give the name of a file to write")
    for source in inputs if existing else ():
        if Path(source).exists() and any(output.samefile(source) for output in existing):
            raise ValueError(
                f"{source} is an input and would be overwritten; choose another output"
            )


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
