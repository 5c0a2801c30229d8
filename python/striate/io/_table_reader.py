"""Read tables as spreadsheets save them."""

from __future__ import annotations

import codecs
import csv
import io
import itertools
import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from striate._arguments import checked
from striate.io._cells import from_cell, to_cell
from striate.io._rows import Row, Table
from striate.io._saving import PathLike

_DELIMITERS = ",;\t|"
_HEADER_WITHIN_ROWS = 50


@checked
def read_table(
    path: PathLike, required: Sequence[str], *, aliases: Mapping[str, str] | None = None
) -> Table:
    """Read a CSV or ``.xlsx`` file whose header holds the `required` columns.

    The header is the first row that holds them, in any letter case; rows above it are titles.
    Cells are separated by commas, semicolons, tabs or bars. The text is UTF-8, UTF-16 or
    Windows-1252. Of a workbook, the first sheet that has the header is read.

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
    source = Path(path)
    if not (data := source.read_bytes()):
        raise ValueError(f"{source} is empty (0 bytes)")
    if source.suffix.lower() in (".xlsx", ".xlsm"):
        data = _sheet_as_csv(source, data, required, aliases or {})
    try:
        text = data.decode(json.detect_encoding(data))  # tells UTF-8, 16 and 32 apart
    except UnicodeDecodeError:
        text = data.removeprefix(codecs.BOM_UTF8).decode("windows-1252", errors="surrogateescape")
    if re.search("[\0\udc80-\udcff]", text):  # a zero, or a byte that has no character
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


def _sheet_as_csv(
    source: Path, data: bytes, required: Sequence[str], aliases: Mapping[str, str]
) -> bytes:
    """Return the first visible sheet that has the header, or else the first, as a CSV file."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and the like
            book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    except Exception as error:  # of the zip file, of its XML or of openpyxl
        raise ValueError(f"{source} is damaged or locked; save it again ({error})") from error
    sheets = [
        [[to_cell(value) for value in row] for row in sheet.values]
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    ]

    def has_header(rows: list[list[str]]) -> bool:
        tops = ([cell.strip() for cell in row] for row in rows[:_HEADER_WITHIN_ROWS])
        return any(set(required) <= set(_keys(cells, aliases)) for cells in tops)

    text = io.StringIO()
    csv.writer(text).writerows(max(sheets, key=has_header, default=[]))
    return text.getvalue().encode()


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
            yield line, [from_cell(cell.strip()) for cell in cells]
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
