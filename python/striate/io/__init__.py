"""Read and write images, masks, tables and saved results.

A missing or unreachable file raises `OSError`. A file that is empty, damaged, too large or
ambiguous raises `ValueError`. Every message names the file.
"""

from striate.io._archives import load_arrays, save_arrays
from striate.io._images import imread, read_pixels
from striate.io._listing import list_images
from striate.io._masks import read_mask
from striate.io._outputs import Outputs
from striate.io._pages import MAX_PIXELS
from striate.io._png import write_png
from striate.io._rows import Row, Table
from striate.io._saving import PathLike, atomic, check_outputs
from striate.io._table_reader import read_table
from striate.io._table_writer import write_table

__all__ = [
    "MAX_PIXELS",
    "Outputs",
    "PathLike",
    "Row",
    "Table",
    "atomic",
    "check_outputs",
    "imread",
    "list_images",
    "load_arrays",
    "read_mask",
    "read_pixels",
    "read_table",
    "save_arrays",
    "write_png",
    "write_table",
]
