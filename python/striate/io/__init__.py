"""Read and write images, masks, tables and saved results.

A missing or unreachable file raises `OSError`. A file that is empty, damaged, too large or
ambiguous raises `ValueError`. Every message names the file.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
