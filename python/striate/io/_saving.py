"""Write files whole or not at all, and never over an input."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from striate._arguments import checked

PathLike = str | os.PathLike[str]


@checked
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


@checked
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
