"""Pixel features of a volume, from Zarr to Zarr, on workers that cannot hold it.

    python examples/volume_to_zarr.py [folder]

Two worker processes on this machine have a small memory cap each. To use a real cluster, give
`Client` its scheduler's address instead. Needs Striate's `dask` extra, and Zarr.
"""

import sys
import tempfile
from pathlib import Path

import dask.array as da
import zarr
from distributed import Client, LocalCluster

import striate

SHAPE = (96, 640, 768)
CHUNKS = (48, 128, 128)
WORKER_BYTES = 320 * 10**6
FEATURES = {
    "sigmas": 1.5,
    "features": "gradient",
    "volume": True,
    "spacing": (2, 1, 1),
}


def write_volume(path):
    """A stand-in for a microscope's stack: a lattice of balls, made one chunk at a time."""
    z, y, x = (
        da.sin(da.arange(side, chunks=size) / period)
        for side, size, period in zip(SHAPE, CHUNKS, (3, 7, 9), strict=True)
    )
    (z[:, None, None] + y[:, None] + x > 1).astype(float).to_zarr(path)


def run(folder):
    """Write volume.zarr and features.zarr in `folder`."""
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=WORKER_BYTES,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )
    with cluster, Client(cluster):
        write_volume(folder / "volume.zarr")
        volume = da.from_zarr(folder / "volume.zarr")
        features = striate.chunked.pixel_features(volume, **FEATURES)  # nothing is computed yet
        features.to_zarr(folder / "features.zarr")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(sys.argv[1] if len(sys.argv) > 1 else temporary)
        run(folder)
        for name in ("volume.zarr", "features.zarr"):
            stored = zarr.open_array(folder / name, mode="r")
            print(f"{name}: {stored.shape}, {stored.nbytes / 1e6:.0f} MB")
        print(f"each worker was capped at {WORKER_BYTES / 1e6:.0f} MB")
