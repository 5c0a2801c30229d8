"""From the records of single targets to one ranked table."""

from __future__ import annotations

import bisect
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from striate.camouflage._appearance import PATTERN_SIZES
from striate.camouflage._measures import StandardMeasures, band_count
from striate.camouflage._scales import WorkingScale
from striate.camouflage._settings import Settings
from striate.camouflage._targets import Record
from striate.target import framing

Row = dict[str, Any]

_FIRST = ("rank", "rank_group", "photograph", "target")
_CALIBRATION = ("pixels_per_mm", "distance", "pixels_per_degree", "working_scale", "reflectance")
_TEXT = ("rank_group", "photograph", "target", "note", "error")


@dataclass(frozen=True)
class Study:
    """What `study` found.

    Attributes
    ----------
    rows : list of dict
        One for each target, the most distinct first. Then one for each outline or file that could
        not be measured, with the reason as its ``error``.
    ranked_by : str
        The column that gives the ranks.
    warnings : list of str
        What a reader of the ranking must know.
    largest_size : float
        The coarsest band of pattern that was counted, in working pixels.
    """

    rows: list[Row]
    ranked_by: str
    warnings: list[str]
    largest_size: float
    settings: Settings = field(repr=False)
    working_scale: WorkingScale = field(repr=False)
    records: list[Record] = field(repr=False)  # one for each row

    def __repr__(self) -> str:
        return f"Study({len(self.rows)} rows, {len(self.failures)} failed)"

    @property
    def failures(self) -> dict[int, str]:
        """The reason for each row that failed, by its index."""
        return {index: row["error"] for index, row in enumerate(self.rows) if row.get("error")}

    @property
    def columns(self) -> dict[str, type]:
        """The table's headings in order, each with the type of its values."""
        values = [item for row in sorted(self.rows, key=len, reverse=True) for item in row.items()]
        kinds = {key: str if key in _TEXT or isinstance(one, str) else float for key, one in values}
        middle = {key: kind for key, kind in kinds.items() if key not in ("note", "error")}
        return {**dict.fromkeys(_FIRST, str), **middle, "rank": int, "note": str, "error": str}

    def spectra(self) -> list[Row]:
        """Return every granularity spectrum, with a row for each target, region and size."""
        return [
            {key: row[key] for key in ("photograph", "target")}
            | {"region": name, "size": size, "energy": energy}
            for row, record in zip(self.rows, self.records, strict=True)
            if "measures" in record
            for name, region in StandardMeasures.from_dict(record["measures"]).regions.items()
            for size, energy in zip(PATTERN_SIZES, region.spectrum, strict=True)
        ]


def ranked(
    records: list[Record], settings: Settings, working: WorkingScale, warnings: list[str]
) -> Study:
    """Make a row of each record, and rank those that can be compared."""
    widths = [record["measures"]["width"] for record in records if "measures" in record]
    wanted = settings.largest_size or statistics.median(widths or [0])
    largest_size = PATTERN_SIZES[band_count(wanted) - 1]
    rows = [_row(record, largest_size) for record in records]

    key = "distinctness"
    if eye := settings.eye:
        kind = "colour" if len(eye.weber) > 1 else "luminance"
        key = f"near_{kind}_jnd"
    groups = defaultdict(list)
    for row, record in zip(rows, records, strict=True):
        if key in row:
            row["rank_group"] = _framing(record, settings)
            groups[row["rank_group"]].append(row)
    for members in groups.values():
        in_order = sorted(-row[key] for row in members)
        for row in members:
            row["rank"] = 1 + bisect.bisect_left(in_order, -row[key])

    places = {
        name: place for place, name in enumerate(sorted(groups, key=lambda g: -len(groups[g])))
    }
    order = sorted(
        range(len(rows)),
        key=lambda i: (places.get(rows[i].get("rank_group"), len(places)), rows[i].get("rank", 0)),
    )
    rows, records = [rows[i] for i in order], [records[i] for i in order]
    warnings = [*_warnings(rows, records, settings), *warnings]
    return Study(rows, key, warnings, largest_size, settings, working, records)


def _row(record: Record, largest_size: float) -> Row:
    row = {"photograph": record["photograph"], "target": record.get("target", "")}
    if "score" in record:
        row["distinctness"] = record["score"]
    if "measures" in record:
        row |= record.get("contrasts", {})
        row |= StandardMeasures.from_dict(record["measures"]).columns(largest_size)
        row |= {f"part_{name}": value for name, value in record.get("parts", {}).items()}
        row |= {"area_pixels": record["area"], "largest_size": largest_size}
        row |= {key: record.get(key) for key in _CALIBRATION}
        if per_mm := record.get("pixels_per_mm"):
            row["area_mm2"] = record["area"] / per_mm**2
    row |= {"note": "; ".join(record.get("notes", ())), "error": record.get("error")}
    return row | {_heading(text): cell for text, cell in record["details"].items()}


def _heading(text: str) -> str:
    """Keep a heading of the user's apart from Striate's."""
    ours = (
        *_FIRST,
        *_TEXT,
        *_CALIBRATION,
        "distinctness",
        "largest_size",
        "area_pixels",
        "area_mm2",
    )
    prefixes = ("gabrat_", "near_", "background_", "target_", "part_")
    return f"input_{text}" if text in ours or text.startswith(prefixes) else text


def _framing(record: Record, settings: Settings) -> str:
    """Name the group within which a target's score can be compared."""
    if settings.eye:
        return "all"
    if settings.same_framing and not record.get("pixels_per_degree"):
        return "no scale"
    return framing(tuple(record["shape"]), record.get("pixels_per_degree"))


def _warnings(rows: list[Row], records: list[Record], settings: Settings) -> list[str]:
    found = []
    measured = [(row, record) for row, record in zip(rows, records, strict=True) if "rank" in row]
    groups = Counter(row["rank_group"] for row, _ in measured)
    unscaled = {
        row["photograph"] for row, _ in measured if row["rank_group"].startswith("no scale")
    }
    if len(groups) > 1:
        found.append(
            f"The targets are ranked in {len(groups)} separate groups ({'; '.join(groups)}), since "
            "framing changes the score. To rank them together, give every photograph a scale bar "
            "or --pixels-per-degree, or give --same-framing if they were merely resized."
        )
    elif len(unscaled) > 1:
        found.append(
            "No photograph has a scale, so the ranking holds only if all were framed alike: from "
            "the same distance, with the same lens."
        )
    balanced = Counter(bool(row["reflectance"]) for row, _ in measured)
    if len(balanced) > 1:
        found.append(
            f"{balanced[False]} of {len(measured)} targets have no grey card, so their colours and "
            "lightness are as the camera left them, unlike the others'."
        )
    if len({bool(row["working_scale"]) for row, _ in measured}) > 1:
        found.append(
            "Targets whose working_scale is blank were measured in their photograph's own pixels, "
            "so their pattern and GabRat cannot be compared with the others'."
        )
    turned = {row["photograph"] for row, record in measured if record["turned"]}
    if turned and not settings.drawn_on:
        found.append(
            f"{len(turned)} photograph(s) have an EXIF orientation, which ImageJ ignores, so their "
            "outlines were turned upright with them. If the close-ups show that they do not fit, "
            "give --drawn-on upright."
        )
    return found
