"""Between values and the text of cells, which a spreadsheet must never run as a formula."""

import re
from pathlib import Path

NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_TEXT = (str, Path)
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


def to_cell(value: object) -> str:
    """Return a value's text: blank if it is missing, and behind an apostrophe if like a formula."""
    if isinstance(value, _TEXT):
        text = str(value)
        return f"'{text}" if _FORMULA.match(text) and not NUMBER.fullmatch(text) else text
    return "" if value is None or value != value else str(value)  # NaN is unequal to itself


def from_cell(cell: str) -> str:
    """Remove the apostrophe that `to_cell` may have added."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
