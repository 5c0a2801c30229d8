"""A table that has been read, and the meaning of its cells."""

from __future__ import annotations

import math
import os
import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

from striate.io._cells import NUMBER

_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class Table:
    """A file that `read_table` has read.

    Attributes
    ----------
    source : Path
        The file.
    columns : dict
        Each column's key, and its heading as written. A key is the heading in lower case, with
        underscores for spaces.
    rows : list of Row
        The rows that are not blank.
    delimiter : str
        What separates the cells.
    """

    source: Path
    columns: dict[str, str]
    rows: list[Row] = field(repr=False)
    delimiter: str

    @cached_property
    def _decimal_marks(self) -> dict[str, set[str]]:
        """The marks of each column's numbers, where they cannot be separating thousands."""
        marks: dict[str, set[str]] = {key: set() for key in self.columns}
        for row in self.rows:
            for key, cell in row.cells.items():
                if NUMBER.fullmatch(cell) and not _MAYBE_THOUSANDS.fullmatch(cell):
                    marks[key].update(set(cell) & set(".,"))
        return marks


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a `Table`.

    The methods return None for a blank cell or an absent column. For a bad cell or a row with too
    many they raise `ValueError`, naming the line, so that a batch can report it and go on.

    Attributes
    ----------
    line : int
        The line of the file, from 1.
    cells : dict
        The text under each column's key, without surrounding spaces.
    """

    line: int
    cells: dict[str, str]
    _surplus: int = field(repr=False)
    _table: Table = field(repr=False, compare=False)

    def text(self, column: str) -> str | None:
        """Return a cell as it is."""
        if self._surplus:
            raise self.error(
                f"{self._surplus} more cell(s) than headings; put quotes around text that holds "
                f"{self._table.delimiter!r}"
            )
        return self.cells.get(column) or None

    def path(self, column: str) -> Path | None:
        """Return a cell as a file name, relative to the table's folder, with either slash."""
        if (text := self.text(column)) is None:
            return None
        folder, name = self._table.source.parent, text.replace("\\", "/")
        # macOS writes an accent as a character of its own, and other systems tell the two apart.
        others: tuple[Literal["NFC", "NFD"], ...] = () if name.isascii() else ("NFC", "NFD")
        paths = [folder / name, *(folder / unicodedata.normalize(form, name) for form in others)]
        return next(filter(os.path.exists, paths), paths[0])

    def number(self, column: str) -> float | None:
        """Return a cell as a finite number, with a decimal point or comma. ``NA`` is blank."""
        text = (self.text(column) or "").replace("\N{MINUS SIGN}", "-")
        if text.lower() in _MISSING:
            return None
        if not NUMBER.fullmatch(text) or not math.isfinite(float(text.replace(",", "."))):
            raise self.error(f"{column} is {text!r}, which is not a plain number")
        if _MAYBE_THOUSANDS.fullmatch(text):
            marks = self._table._decimal_marks
            usual = {",": {"."}, ";": {".", ","}}.get(self._table.delimiter, {"."})
            if text[-4] not in (marks[column] or set().union(*marks.values()) or usual):
                raise self.error(
                    f"{column} is {text!r}, where {text[-4]!r} may mark decimals or thousands; "
                    "write all numbers with one decimal mark and no thousands separator"
                )
        return float(text.replace(",", "."))

    def integer(self, column: str) -> int | None:
        """Return a cell as a whole number."""
        number = self.number(column)
        if number is not None and not number.is_integer():
            raise self.error(f"{column} is {self.cells[column]!r}, which is not a whole number")
        return None if number is None else int(number)

    def error(self, reason: str) -> ValueError:
        """Make an error that names the file and this line."""
        return ValueError(f"{self._table.source}, line {self.line}: {reason}")
