"""The user's own table of photographs: their distances and scales, and columns to carry along."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from striate import io
from striate.camouflage._pairing import plain
from striate.camouflage._settings import PER_PHOTOGRAPH, Settings

_SPELLINGS = {
    "photograph": "photo image scene file filename file_name path",
    "target": "outline roi",
    "distance": "distance_m distance_(m) viewing_distance",
    "pixels_per_degree": "ppd",
    "pixels_per_mm": "px_per_mm px/mm",
    "scale_length": "scale_length_mm scale_length_(mm) scale_mm",
    "reflectance": "reflectance_(%) reflectance_%",
}
_ALIASES = {alias: key for key, aliases in _SPELLINGS.items() for alias in aliases.split()}
_CALIBRATION = ("distance", "pixels_per", "scale_length", "reflectance")


class Details:
    """A table whose rows name a photograph, with or without its suffix, and perhaps a target."""

    def __init__(self, path: io.PathLike | None, photographs: dict[Path, str]) -> None:
        self.headings: dict[str, str] = {}  # of the columns to carry along, by their keys
        self.warnings: list[str] = []
        self._rows: dict[Path, list[io.Row]] = defaultdict(list)
        if path is None:
            return
        table = io.read_table(path, ["photograph"], aliases=_ALIASES)
        used = ("photograph", "target", *PER_PHOTOGRAPH)
        self.headings = {key: text for key, text in table.columns.items() if key not in used}
        for key, heading in self.headings.items():
            if key.startswith(_CALIBRATION):  # such as a distance in centimetres
                self.warnings.append(
                    f"The column {heading!r} is only carried along. The columns that set a scale "
                    f"are {', '.join(PER_PHOTOGRAPH)}; distances are in metres."
                )

        by_name = defaultdict(list)
        for photograph, name in photographs.items():
            for spelling in {
                name,
                name.removesuffix(photograph.suffix),
                photograph.name,
                photograph.stem,
            }:
                by_name[plain(spelling)].append(photograph)
        for row in table.rows:
            name = row.cells["photograph"].replace("\\", "/")
            named = by_name[plain(name)] or by_name[plain(name.rpartition("/")[2])]
            if len({photograph.parent for photograph in named}) != 1:
                count = "several photographs" if named else "no photograph"
                self.warnings.append(f"{row.error(f'{name!r} names {count}')}.")
                continue
            for photograph in named:
                self._rows[photograph].append(row)

    def settings(self, photograph: Path, common: Settings) -> Settings:
        """Return the settings with this photograph's own numbers in their place."""
        for key in PER_PHOTOGRAPH:
            given = {n: row for row in self._rows[photograph] if (n := row.number(key)) is not None}
            for number, row in given.items():
                if len(given) > 1:
                    raise row.error(f"this photograph has more than one {key}")
                try:
                    common = replace(common, **{key: number})  # type: ignore[arg-type]
                except ValueError as error:
                    raise row.error(str(error)) from None
        return common

    def cells(self, photograph: Path, target: str) -> dict[str, str]:
        """Return what the table says of a target, under each column's heading."""
        found: dict[str, str] = {}
        for row in self._rows[photograph]:
            if plain(row.cells.get("target", "")) in (
                "",
                plain(target),
                plain(target.partition("#")[0]),
            ):
                found |= {key: row.cells[key] for key in self.headings if row.cells[key]}
        return {heading: found.get(key, "") for key, heading in self.headings.items()}
