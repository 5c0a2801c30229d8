"""The measures of many targets, listed in a spreadsheet."""

from __future__ import annotations

from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

from striate import batch, io
from striate._arguments import checked
from striate.target._files import MEASURES, measure_files, parse_box, picture_paths
from striate.target._model import DistinctnessModel

_BOX = ("x", "y", "width", "height")
_SPELLINGS = {
    "scene": "image photo file filename path scene_file scene_path",
    "mask": "target_mask mask_file mask_path",
    "empty": "empty_scene",
    "ignore": "ignore_mask",
    "standard": "grey_card gray_card",
    "pixels_per_degree": "ppd",
    "time": "times search_time search_times seconds mean_seconds rt time_s time_(s) "
    "search_time_s search_time_(s)",
}
_ALIASES = {alias: key for key, aliases in _SPELLINGS.items() for alias in aliases.split()}


@dataclass(frozen=True)
class DistinctnessTable:
    """What `distinctness_table` measured. Lists follow the manifest's rows.

    Attributes
    ----------
    rows : list of dict
        The manifest's own cells, then the measures, ``framing``, ``note`` and ``error``.
    failures : dict
        The reason for each row that failed, by its index.
    times : list of float or None
        Each row's search time.
    scenes : list of str
        Each row's ``scene`` cell.
    backgrounds : list of str
        Each row's ``background`` cell, or else its scene. Rows that share one are not independent.
    """

    rows: list[dict[str, Any]]
    failures: dict[int, str]
    times: list[float | None]
    scenes: list[str]
    backgrounds: list[str]

    def __repr__(self) -> str:
        return f"DistinctnessTable({len(self.rows)} rows, {len(self.failures)} failed)"

    def timed(self, measure: str) -> tuple[list[dict[str, Any]], list[float], list[str]]:
        """Return the rows that have both `measure` and a time, their times and backgrounds."""
        kept = [
            (row, time, background)
            for row, time, background in zip(self.rows, self.times, self.backgrounds, strict=True)
            if time is not None and row.get(measure) is not None
        ]
        return [one[0] for one in kept], [one[1] for one in kept], [one[2] for one in kept]


def _box(row: io.Row) -> list[int] | None:
    if text := row.text("box"):
        return parse_box(text)
    if row.text("mask") or row.text("empty") or not any(map(row.text, _BOX)):
        return None
    numbers = [number for key in _BOX if (number := row.integer(key)) is not None]
    if len(numbers) < len(_BOX):
        raise row.error("a box needs all of x, y, width and height")
    return numbers


def _surround(row: io.Row) -> float | Path | None:
    try:
        return row.number("surround")
    except ValueError:
        return row.path("surround")


def _job(row: io.Row) -> dict[str, Any]:
    """Return the arguments of `measure_files` that a row gives."""
    if row.path("scene") is None:
        raise row.error("the scene is blank")
    arguments = {
        **{key: row.path(key) for key in ("scene", "mask", "empty", "ignore", "standard")},
        "box": _box(row),
        "label": row.text("mask_label"),
        "encoding": (row.text("encoding") or "").lower() or None,
        "white": row.number("white"),
        "channel": row.integer("channel"),
        "page": row.integer("page"),
        "pixels_per_degree": row.number("pixels_per_degree"),
        "surround": _surround(row),
        "fixation": row.text("fixation"),
    }
    return {key: value for key, value in arguments.items() if value is not None}


def _time(row: io.Row) -> float | None:
    time = row.number("time")
    if time is not None and time < 0:
        raise row.error(f"the search time is negative: {time}")
    return time


@checked
def distinctness_table(
    manifest: io.PathLike,
    out: io.PathLike | None = None,
    *,
    pictures: io.PathLike | None = None,
    model: DistinctnessModel | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    restart: bool = False,
    overwrite: bool = False,
    progress: bool = False,
    **defaults: Any,
) -> DistinctnessTable:
    """Measure every target that a CSV file lists. A bad row is recorded, and the rest go on.

    Parameters
    ----------
    manifest : path
        Has a ``scene`` column, and ``mask``, ``box`` or ``empty``. It may have ``time``,
        ``background``, ``pixels_per_degree``, ``surround``, ``ignore``, ``standard``, ``encoding``,
        ``white``, ``page``, ``channel``, ``fixation`` and ``mask_label``. File names are relative
        to it, and all its columns are carried along.
    out : path, optional
        The table to write. An interrupted run then continues where it stopped.
    pictures : path, optional
        A folder for each row's pictures.
    model : DistinctnessModel, optional
        Other weights.
    executor, threads, restart, overwrite, progress
        See `striate.batch.run`.
    **defaults
        Keywords of `measure_files`, for the rows that leave them blank.
    """
    table = io.read_table(manifest, ["scene"], aliases=_ALIASES)
    if not ({"mask", "box", "empty"} & set(table.columns) or set(_BOX) <= set(table.columns)):
        raise ValueError(f"{manifest} needs a column named mask, box or empty beside its scenes")
    defaults = {key: value for key, value in defaults.items() if value is not None}

    jobs: list[batch.Job] = []
    times: list[float | None] = []
    for number, row in enumerate(table.rows, 1):
        try:
            job, time = {**defaults, **_job(row)}, _time(row)
        except ValueError as error:
            jobs.append(error)
            times.append(None)
            continue
        if pictures is not None:
            job["pictures"] = str(Path(pictures, f"{number:04}_{job['scene'].stem}").absolute())
        jobs.append(job)
        times.append(time)

    added = {**dict.fromkeys(MEASURES, float), "framing": str, "note": str, "error": str}
    headings = {
        key: f"input_{heading}" if key in added else heading
        for key, heading in table.columns.items()
    }
    drawn: AbstractContextManager[object] = nullcontext()
    if pictures is not None:
        valid = [job for job in jobs if not isinstance(job, Exception)]
        count = 2 if defaults.get("with_vp", True) else 1
        files = [path for job in valid for path in picture_paths(job["pictures"])[:count]]
        inputs = [value for job in valid for value in job.values() if isinstance(value, Path)]
        drawn = io.Outputs(
            files,
            [manifest, *inputs],
            job="pictures",
            overwrite=overwrite,
            restart=restart,
            stale=set(Path(pictures).absolute().glob("*.png")) - set(files),
            gradual=True,
            table=out,
            record=pictures,
        )
    with (
        drawn,
        batch.run(
            partial(measure_files, model=model),
            jobs,
            out=out,
            sources=[manifest],
            settings={**defaults, "model": asdict(model)} if model else defaults,
            executor=executor,
            threads=threads,
            restart=restart,
            overwrite=overwrite,
            progress=progress,
        ) as results,
    ):
        rows = [
            {**{headings[key]: row.cells[key] for key in headings}, **(value or {}), "error": error}
            for row, (value, error) in zip(table.rows, results, strict=True)
        ]
        if out is not None:
            io.write_table(out, {**dict.fromkeys(headings.values(), str), **added}, rows)
    scenes = [row.cells["scene"] for row in table.rows]
    backgrounds = [row.cells.get("background") or row.cells["scene"] for row in table.rows]
    return DistinctnessTable(rows, results.failures, times, scenes, backgrounds)
