"""What the batch commands share: their options, and how they end."""

import argparse
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from striate.cli._files import add_overwrite_argument

_FAILURES_SHOWN = 20


def add_batch_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the options that `batch_options` reads."""
    group = parser.add_argument_group("running")
    group.add_argument("--threads", type=int, metavar="N", help="default: every CPU")
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask scheduler")
    group.add_argument("--restart", action="store_true", help="discard an earlier run's results")
    add_overwrite_argument(parser)
    group.add_argument("--quiet", action="store_true", help="show no progress bar")


@contextmanager
def batch_options(args: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """Yield the keywords for `striate.batch.run`, while connected to any scheduler."""
    from striate.batch import connect

    with connect(args.scheduler) as executor:
        yield {
            "executor": executor,
            "threads": args.threads,
            "restart": args.restart,
            "progress": not args.quiet,
        }


def report(failures: Mapping[int, str], total: int, out: object) -> int:
    """Say what was written and what failed, and return the exit status: 1 if any row failed."""
    for index, reason in list(failures.items())[:_FAILURES_SHOWN]:
        print(f"row {index + 1}: {reason}", file=sys.stderr)
    if failures:
        print(f"{len(failures)} of {total} rows failed; see the error column", file=sys.stderr)
    print(f"wrote {total} row{'s' * (total != 1)} to {out}")
    return 1 if failures else 0
