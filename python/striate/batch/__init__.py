"""Run one function over many inputs: on threads, on any executor, or on a Dask cluster."""

from striate.batch._executors import connect, imap, stoppable_threads, worker_count
from striate.batch._jobs import Job
from striate.batch._runner import Results, run

__all__ = ["Job", "Results", "connect", "imap", "run", "stoppable_threads", "worker_count"]
