"""Imports of packages that come with an extra."""

from importlib import import_module
from types import ModuleType


def optional(module: str, extra: str) -> ModuleType:
    """Import `module`, or say which extra installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {error.name}, from Striate's '{extra}' extra: "
            f'run pip install ".[{extra}]" in a clone of Striate',
            name=error.name,
        ) from error
