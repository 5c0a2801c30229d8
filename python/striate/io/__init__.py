"""Read and write images, masks, tables and saved results.

A missing or unreachable file raises `OSError`. A file that is empty, damaged, too large or
ambiguous raises `ValueError`. Every message names the file.
"""

from striate.io._decoders import MAX_PIXELS
from striate.io._images import imread, list_images, read_pixels, write_png
from striate.io._masks import read_mask
from striate.io._saving import PathLike, atomic, check_outputs, load_arrays, save_arrays
from striate.io._tables import Row, Table, read_table, write_table

__all__ = [
    "MAX_PIXELS",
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
