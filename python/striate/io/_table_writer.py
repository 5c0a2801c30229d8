"""Write CSV, Excel workbooks and Parquet."""

from __future__ import annotations

import csv
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from striate._arguments import checked
from striate._optional import optional
from striate.io._cells import to_cell
from striate.io._saving import PathLike, atomic

_PARQUET_GROUP_CELLS = 200_000


@checked
def write_table(
    path: PathLike, columns: Sequence[str] | Mapping[str, type], rows: Iterable[Mapping[str, Any]]
) -> None:
    """Write a table atomically: as ``.parquet`` or ``.xlsx`` if it is so named, else UTF-8 CSV.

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
        if temporary.suffix.lower() == ".xlsx":
            _write_workbook(temporary, list(columns), rows)
            return
        with temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            writer = csv.writer(file, delimiter="\t" if temporary.suffix.lower() == ".tsv" else ",")
            writer.writerow(map(to_cell, columns))
            writer.writerows([to_cell(row.get(name)) for name in columns] for row in rows)


def _write_workbook(path: Path, columns: list[str], rows: Iterable[Mapping[str, Any]]) -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if not isinstance(text := _stored_value(value), str):
            return value if to_cell(value) else None
        made = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", text))
        made.data_type = "s"  # never a formula
        return made

    sheet.append([cell(name) for name in columns])
    for row in rows:
        sheet.append([cell(row.get(name)) for name in columns])
    book.save(path)


def _write_parquet(
    path: Path, columns: Sequence[str] | Mapping[str, type], rows: Iterator[Mapping[str, Any]]
) -> None:
    arrow, parquet = optional("pyarrow", "parquet"), optional("pyarrow.parquet", "parquet")

    def group(some: Sequence[Mapping[str, Any]], schema: Any = None) -> Any:
        values = {name: [_stored_value(row.get(name)) for row in some] for name in columns}
        return arrow.table(values, schema=schema)

    if not isinstance(columns, Mapping):
        parquet.write_table(group(list(rows)), path)
        return
    types = {str: arrow.string(), int: arrow.int64(), float: arrow.float64(), bool: arrow.bool_()}
    schema = arrow.schema([(name, types[kind]) for name, kind in columns.items()])
    with parquet.ParquetWriter(path, schema) as writer:
        while some := list(itertools.islice(rows, 1 + _PARQUET_GROUP_CELLS // len(columns))):
            writer.write_table(group(some, schema))


def _stored_value(value: object) -> object:
    if isinstance(value, str | Path):  # a file's name need not be valid Unicode
        return str(value).encode(errors="backslashreplace").decode()
    return value
