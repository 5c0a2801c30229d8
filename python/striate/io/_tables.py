"""Read CSV files as spreadsheets save them, and write CSV and Parquet."""

from __future__ import annotations

import csv
import io
import itertools
import math
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from striate._optional import optional
from striate.io._saving import PathLike, atomic

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 50
_PARQUET_GROUP_CELLS = 200_000
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


@dataclass(frozen=True)
class Table:
    """A CSV file that `read_table` has read.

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
                if _NUMBER.fullmatch(cell) and not _MAYBE_THOUSANDS.fullmatch(cell):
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
        if not _NUMBER.fullmatch(text) or not math.isfinite(float(text.replace(",", "."))):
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


def read_table(
    path: PathLike, required: Sequence[str], *, aliases: Mapping[str, str] | None = None
) -> Table:
    """Read a CSV file whose header holds the `required` columns.

    The header is the first row that holds them, in any letter case; rows above it are titles.
    Cells are separated by commas, semicolons, tabs or bars. The text is UTF-8, UTF-16 with a
    byte-order mark, or Windows-1252.

    Parameters
    ----------
    path : path
        The file.
    required : sequence of str
        At least one key: a heading in lower case, with underscores for spaces.
    aliases : mapping, optional
        Other keys that stand for a column that is absent, such as ``{"file": "path"}``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "times.csv")
    ...     _ = path.write_text("Trial 3\\n\\nScene;Search time\\nmoth.jpg;2,5\\n")
    ...     [row.number("search_time") for row in read_table(path, ["scene"]).rows]
    [2.5]
    """
    from bs4 import UnicodeDammit

    source = Path(path)
    if not (data := source.read_bytes()):
        raise ValueError(f"{source} is empty (0 bytes)")
    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text or not (decoded.original_encoding or "").startswith(("utf", "windows-1252")):
        raise ValueError(f"{source} is not a CSV file in a known encoding; save it as CSV UTF-8")

    delimiter, header_end, headings = _find_header(source, text, required, aliases or {})
    keys = _keys(headings, aliases or {})
    if repeated := sorted({key for key in keys if keys.count(key) > 1}):
        raise ValueError(f"{source} has more than one column named {', '.join(repeated)}")
    table = Table(source, {}, [], delimiter)
    body = list(_records(source, text, delimiter, skip=header_end, strict=True))
    kept = [
        i
        for i, heading in enumerate(headings)
        if heading or any(any(cells[i : i + 1]) for _, cells in body)
    ]
    table.columns.update({keys[i]: headings[i] or keys[i] for i in kept})
    for line, cells in body:
        if any(cells) and cells != headings:  # joined files repeat their header
            named = {keys[i]: cells[i] if i < len(cells) else "" for i in kept}
            table.rows.append(Row(line, named, sum(map(bool, cells[len(keys) :])), table))
    if not table.rows:
        raise ValueError(f"{source} has no rows under its header")
    return table


def _records(
    source: Path, text: str, delimiter: str, *, skip: int = 0, strict: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Yield the last line and the cells of each row."""
    lines = itertools.islice(io.StringIO(text, newline=""), skip, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = skip
    try:
        for cells in reader:
            line = skip + reader.line_num
            yield line, [_unquote_formula(cell.strip()) for cell in cells]
    except csv.Error as error:
        raise ValueError(f"{source}, line {line + 1}: check the quotes ({error})") from error


def _find_header(
    source: Path, text: str, required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[str, int, list[str]]:
    candidates = [
        (delimiter, line, cells)
        for delimiter in _DELIMITERS
        for line, cells in itertools.islice(_records(source, text, delimiter), _HEADER_WITHIN_ROWS)
        if set(required) <= set(_keys(cells, aliases))
    ]
    if not candidates:
        raise ValueError(
            f"{source} needs a header row with the column(s) {', '.join(required)}; "
            f"it starts with {text.strip()[:80].splitlines()[:1]}"
        )
    # The fullest row wins, since a title may consist of a required word.
    return max(candidates, key=lambda found: (sum(map(bool, found[2])), -found[1]))


def _keys(headings: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    keys = [
        re.sub(r"[\s_-]+", "_", heading.casefold()) or f"column_{i + 1}"
        for i, heading in enumerate(headings)
    ]
    for alias, key in aliases.items():
        if alias in keys and key not in keys:
            keys[keys.index(alias)] = key
    return keys


def write_table(
    path: PathLike, columns: Sequence[str] | Mapping[str, type], rows: Iterable[Mapping[str, Any]]
) -> None:
    """Write a table atomically: Parquet if the name ends in ``.parquet``, else UTF-8 CSV.

    In a CSV file, text that a spreadsheet would run as a formula gets a leading apostrophe, which
    `read_table` removes.

    Parameters
    ----------
    path : path
        The file to write.
    columns : sequence of str, or mapping
        The headings in order. A mapping also gives each one's type (`str`, `int`, `float` or
        `bool`), which lets Parquet be written without holding all the rows.
    rows : iterable of mapping
        Values by heading. None, NaN and absent values are left blank.
    """
    with atomic(path) as temporary:
        if temporary.suffix.lower() == ".parquet":
            _write_parquet(temporary, columns, iter(rows))
            return
        with temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            writer = csv.writer(file, delimiter="\t" if temporary.suffix == ".tsv" else ",")
            writer.writerow(map(_cell, columns))
            writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)


def _cell(value: object) -> str:
    if isinstance(value, str | Path):
        text = str(value)
        return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
    return "" if value is None or value != value else str(value)  # NaN is unequal to itself


def _unquote_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _write_parquet(
    path: Path, columns: Sequence[str] | Mapping[str, type], rows: Iterator[Mapping[str, Any]]
) -> None:
    arrow, parquet = optional("pyarrow", "parquet"), optional("pyarrow.parquet", "parquet")

    def group(some: Sequence[Mapping[str, Any]], schema: Any = None) -> Any:
        values = {name: [_parquet_value(row.get(name)) for row in some] for name in columns}
        return arrow.table(values, schema=schema)

    if not isinstance(columns, Mapping):
        parquet.write_table(group(list(rows)), path)
        return
    types = {str: arrow.string(), int: arrow.int64(), float: arrow.float64(), bool: arrow.bool_()}
    schema = arrow.schema([(name, types[kind]) for name, kind in columns.items()])
    with parquet.ParquetWriter(path, schema) as writer:
        while some := list(itertools.islice(rows, 1 + _PARQUET_GROUP_CELLS // len(columns))):
            writer.write_table(group(some, schema))


def _parquet_value(value: object) -> object:
    if isinstance(value, str | Path):  # a file's name need not be valid Unicode
        return str(value).encode(errors="backslashreplace").decode()
    return value
