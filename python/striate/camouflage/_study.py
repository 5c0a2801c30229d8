"""A whole study: pair, calibrate, measure, rank and report."""

from __future__ import annotations

from collections import Counter
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from striate import batch, io
from striate._arguments import checked
from striate._optional import optional
from striate.camouflage._details import Details
from striate.camouflage._pairing import pair
from striate.camouflage._report import side_files, write_side_files
from striate.camouflage._results import Study, ranked
from striate.camouflage._scales import (
    ASSUMED_DEGREES,
    Scale,
    WorkingScale,
    assumed_distance,
    find_scale,
)
from striate.camouflage._settings import Settings
from striate.camouflage._targets import Record, measure_photograph

_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
# The settings that no job's arguments show. Any other may change, and the right jobs are run again.
_SHARED = (
    "standard",
    "scale_bar",
    "ignore",
    "drawn_on",
    "encoding",
    "white",
    "gabrat_sigma",
    "model",
    "eye",
)


@checked
def study(
    folder: io.PathLike,
    out: io.PathLike | None = None,
    settings: Settings | None = None,
    *,
    outlines: io.PathLike | None = None,
    table: io.PathLike | None = None,
    executor: Executor | None = None,
    threads: int | None = None,
    restart: bool = False,
    overwrite: bool = False,
    progress: bool = False,
) -> Study:
    """Measure and rank every outlined target in a folder of photographs.

    A bad outline or photograph gets a row with the reason, and the rest go on.

    Parameters
    ----------
    folder : path
        Holds the photographs, and their outlines under the same names, in any subfolders.
    out : path, optional
        The table to write: ``.csv``, ``.tsv``, ``.xlsx`` or ``.parquet``. Beside it go the HTML
        report, its figures as SVG, and the spectra. An interrupted run continues where it stopped.
    settings : Settings, optional
    outlines : path, optional
        A folder of outlines that lies elsewhere, or one COCO file.
    table : path, optional
        A CSV or ``.xlsx`` file with a column ``photograph``, and any of ``distance``,
        ``pixels_per_degree``, ``pixels_per_mm``, ``scale_length`` and ``reflectance``. Its other
        columns are carried along, to one target if it has a column ``target``.
    executor, threads, restart, overwrite, progress
        See `striate.batch.run`.
    """
    folder, settings = Path(folder), settings or Settings()
    paired = pair(folder, None if outlines is None else Path(outlines))
    names = {
        path: (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()
        for path in paired
    }
    details = Details(table, names)
    jobs, known, working, warnings = _plan(paired, details, settings)

    sources = [Path(one) for one in (folder, outlines, table) if one is not None]
    sides = None
    if out is not None:
        if (suffix := Path(out).suffix.lower()) not in _TABLES:
            raise ValueError(f"the table's name must end in {', '.join(_TABLES)}, and is {out}")
        if suffix == ".parquet":
            optional("pyarrow", "parquet")  # now, and not after the work
        sides = io.Outputs(
            side_files(Path(out)), sources, job="report", overwrite=overwrite, restart=restart
        )
    with batch.run(
        partial(measure_photograph, settings=settings),
        jobs,
        out=out,
        sources=sources,
        settings={key: value for key, value in asdict(settings).items() if key in _SHARED},
        executor=executor,
        threads=threads,
        restart=restart,
        overwrite=overwrite,
        progress=progress,
    ) as results:
        records = []
        for path, (found, error) in zip(paired, results, strict=True):
            for record in found or [{"error": error}]:
                cells = details.cells(path, record.get("target", ""))
                own = known.get(path, {}) if "measures" in record else {}
                notes = [*own.get("notes", ()), *record.get("notes", ())]
                extra = {"photograph": names[path], "notes": notes, "details": cells}
                records.append(record | own | extra)
        result = ranked(records, settings, working, warnings + details.warnings)
        if out is not None:
            io.write_table(out, result.columns, result.rows)
    with sides or nullcontext():
        if out is not None:
            write_side_files(Path(out), result, folder.resolve().name)
    return result


def _plan(
    paired: dict[Path, list[Path] | ValueError], details: Details, settings: Settings
) -> tuple[list[batch.Job], dict[Path, Record], WorkingScale, list[str]]:
    """Return each file's job, what is known of each photograph, the common scale and warnings."""
    jobs: dict[Path, Any] = dict(paired)
    scales: dict[Path, Scale] = {}
    for path, files in paired.items():
        if isinstance(files, list):
            try:
                own = details.settings(path, settings)
                scales[path] = find_scale(path, files, own)
                jobs[path] = {"photograph": path, "reflectance": own.reflectance}
                jobs[path] |= {f"outlines_{index}": file for index, file in enumerate(files)}
            except (ValueError, OSError) as error:
                jobs[path] = error

    warnings = []
    # How far away another animal is cannot be guessed.
    if distance := None if settings.eye else assumed_distance(list(scales.values())):
        source = (
            "the median of the others"
            if any(one.distance for one in scales.values())
            else f"at which the median target spans {ASSUMED_DEGREES} degrees"
        )
        warnings.append(
            f"Where a scale bar has no viewing distance, {distance:g} m is assumed, {source}. "
            "Give your own with --distance."
        )
    working = WorkingScale.of(list(scales.values()), settings.working_scale)
    stems = Counter(path.with_suffix("") for path in scales)
    known = {}
    for path, scale in scales.items():
        scale, step = scale.seen_from(distance), working.step(scale)
        jobs[path] |= {"step": step or 1.0, "pixels_per_degree": scale.pixels_per_degree}
        notes = list(scale.notes)
        if step and step < 0.95:
            notes.append(f"enlarged {1 / step:.2g} times, so it lacks the finest bands of pattern")
        if stems[path.with_suffix("")] > 1:
            notes.append("another file of this photograph is measured too")
        known[path] = asdict(scale) | {"notes": notes, "working_scale": step and working.pixels}
    return list(jobs.values()), known, working, warnings
