"""Write pictures."""

import numpy as np
from numpy.typing import ArrayLike

from striate._arguments import checked
from striate.io._saving import PathLike, atomic


@checked
def write_png(path: PathLike, image: ArrayLike, *, bits: int = 8) -> None:
    """Write a grey or RGB picture atomically.

    Parameters
    ----------
    path : path
        The file to write.
    image : array_like, (H, W) or (H, W, 3)
        uint8 and uint16 are written as they are. Other types are clipped to 0..1.
    bits : {8, 16}
        The depth for those other types.
    """
    import imagecodecs

    pixels = np.asarray(image)
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)) or pixels.size == 0:
        raise ValueError(f"a picture has shape (H, W) or (H, W, 3), not {pixels.shape}")
    if bits not in (8, 16):
        raise ValueError(f"bits must be 8 or 16, not {bits}")
    if pixels.dtype.kind != "u" or pixels.itemsize > 2:
        if not np.isfinite(pixels).all():
            raise ValueError(f"the picture for {path} holds NaN or infinity")
        scaled = pixels.clip(0, 1).astype(np.float32) * (2**bits - 1)
        pixels = np.rint(scaled).astype(f"uint{bits}")
    pixels = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("="))
    # Runs of differences from the row above: twice as quick as the default, and about as small.
    quick = {"strategy": imagecodecs.PNG.STRATEGY.RLE, "filter": imagecodecs.PNG.FILTER.UP}
    with atomic(path) as temporary:
        temporary.write_bytes(imagecodecs.png_encode(pixels, level=1, **quick))
