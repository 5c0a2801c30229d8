"""A real Dask cluster on loopback, for the tests of every batch function."""

import pytest


def start_cluster(workers, threads=1, **scheduler):
    """Worker processes, by default of one thread each."""
    return pytest.importorskip("distributed").LocalCluster(
        n_workers=workers,
        threads_per_worker=threads,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", **scheduler},
    )


@pytest.fixture(scope="module")
def cluster():
    with start_cluster(2) as started:
        yield started
