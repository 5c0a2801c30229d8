"""Imports of packages that come with an extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType


def optional(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra installs it."""
    with needs_extra(extra):
        return import_module(module)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """If an import in the block fails, say which extra installs what is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {error.name}, from Striate's '{extra}' extra: "
            f'run pip install ".[{extra}]" in a clone of Striate',
            name=error.name,
        ) from error
