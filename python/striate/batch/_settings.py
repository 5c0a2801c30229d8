"""The settings that a table was made with, and whether a new run may continue it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from striate.batch._journal import to_json
from striate.io import PathLike, atomic

_FORMAT_VERSION = 1


def write_settings(out: PathLike, settings: Mapping[str, Any]) -> None:
    """Write ``OUT.json``."""
    record = {"format_version": _FORMAT_VERSION, **settings}
    with atomic(f"{out}.json") as temporary:
        temporary.write_text(to_json(record, indent=2) + "\n")


def read_settings(out: PathLike | None) -> dict[str, Any]:
    """Return the settings of a finished table; none if it, or ``OUT.json``, is not there."""
    with suppress(OSError, ValueError):
        if out is not None and Path(out).exists():
            record = json.loads(Path(f"{out}.json").read_bytes())
            if isinstance(record, dict) and record.pop("format_version", None):
                return record
    return {}


def differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
    """Say how two runs' settings differ, apart from the version of Striate."""
    # Versions have different settings, so across versions only the shared ones can be compared.
    same_version = old.get("striate_version") == new["striate_version"]
    names = {*old, *new} if same_version else {*old} & {*new}
    before, now = ({name: to_json(value) for name, value in one.items()} for one in (old, new))
    return "; ".join(
        f"{name} was {before.get(name, 'unset')} and is now {now.get(name, 'unset')}"
        for name in sorted(names - {"striate_version"})
        if before.get(name) != now.get(name)
    )
