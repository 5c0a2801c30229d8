"""Turn files, folders and manifests into jobs, each with the cells that identify its row."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from striate.batch import Job
from striate.io import Row, list_images, read_table

# Workbooks are here so that they get the advice to save as CSV.
_MANIFEST_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
_ALIASES = dict.fromkeys(
    ("file_path", "filepath", "image_path", "file", "file_name", "filename", "image"), "path"
) | dict.fromkeys(("mask_path", "mask_file"), "mask")
_READERS = {
    "path": Row.path,
    "mask": Row.path,
    "mask_label": Row.text,
    "page": Row.integer,
    "channel": Row.integer,
    "scale": Row.number,
}


@dataclass
class Inputs:
    """One job and one set of cells per row, and the heading of each key in the cells."""

    jobs: list[Job] = field(default_factory=list)
    cells: list[Mapping[str, str]] = field(default_factory=list)
    headings: dict[str, str] = field(default_factory=lambda: {"path": "path"})


def gather(sources: Iterable[Path], defaults: Mapping[str, Any]) -> Inputs:
    """List the rows. A file named twice gets one, unless it is a manifest that names it."""
    inputs, seen = Inputs(), set()
    for source in sources:
        if source.suffix.lower() in _MANIFEST_SUFFIXES and not source.is_dir():
            manifest = read_table(source, ["path"], aliases=_ALIASES)
            for key, heading in manifest.columns.items():
                inputs.headings.setdefault(key, key if key in _READERS else heading)
            inputs.jobs += [_job(row, defaults) for row in manifest.rows]
            inputs.cells += [row.cells for row in manifest.rows]
            continue
        for path in list_images(source) if source.is_dir() else [source]:
            if (name := str(path.absolute())) not in seen:
                seen.add(name)
                inputs.jobs.append({**defaults, "path": path})
                inputs.cells.append({"path": str(path)})
    return inputs


def _job(row: Row, defaults: Mapping[str, Any]) -> Job:
    try:
        given = {key: read(row, key) for key, read in _READERS.items()}
    except ValueError as error:
        return error
    if given["path"] is None:
        return row.error("the path is blank")
    if given["scale"] is None and (unknown := row.text("scale")):
        return row.error(f"scale is {unknown!r}; give a number, or leave it blank for the default")
    return {**defaults, **{key: value for key, value in given.items() if value is not None}}
