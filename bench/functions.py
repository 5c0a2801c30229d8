"""Every public function, on a small and a large input, beside its fastest peer.

Arguments pick the functions whose names contain them.
"""

import argparse
import dataclasses
import json
import os
import subprocess
import sys
import time

from harness import race, row, table  # isort: skip

import cv2
import numpy as np

from cases import CASES


def result_bytes(result):
    if dataclasses.is_dataclass(result):
        return sum(map(result_bytes, vars(result).values()))
    return getattr(result, "nbytes", 0)


def on_threads(count, call):
    os.environ["STRIATE_THREADS"] = str(count)
    try:
        return race(call, seconds=0.1, rounds=2)[0]
    finally:
        os.environ["STRIATE_THREADS"] = "1"


def compare(name, calls, narrower):
    """Print a row, and return how it stands against the aim of twice the fastest peer."""
    label, ours = next(calls)
    start = time.perf_counter()
    result = ours()
    first = time.perf_counter() - start
    peers, output = dict(calls), np.ones(result_bytes(result), np.uint8)
    reused = ours() is result

    def fill():
        (output if reused else np.empty_like(output)).fill(1)

    own, write, *others = race(ours, fill, *peers.values(), seconds=0.3, rounds=2)
    best, peer = min(zip(others, peers, strict=True), default=(0, ""))
    times = (1e3 * each for each in (first, own, on_threads(2, ours), narrower))
    against = (peer, 1e3 * best, best / own) if peers else ("", "", "")
    row(f"`{name}`", label, *times, *against, 1e3 * write if output.size > 1e4 else "")
    return best / own, own <= 2 * write, f"`{name}` ({label})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""])
    parser.add_argument("--alone", action="store_true", help="print Striate's seconds, as JSON")
    args = parser.parse_args()
    os.environ["STRIATE_THREADS"] = "1"
    cv2.setNumThreads(1)
    chosen = [case for case in CASES if any(part in case.name for part in args.names)]
    if args.alone:
        calls = (case.calls() for case in chosen)
        return print(json.dumps([on_threads(1, next(each)[1]) for each in calls]))

    command = [sys.executable, __file__, "--alone", *args.names]
    narrower = json.loads(
        subprocess.check_output(command, env=os.environ | {"STRIATE_SIMD": "avx2"})
    )
    columns = "first call", "later", "two threads", "AVX2", "fastest peer", "its time", "speed-up"
    standings = {True: [], False: []}
    for own, title in (True, "What Striate computes"), (False, "What it leaves to other libraries"):
        table(f"{title}, ms", "function", "input", *columns, "write alone")
        for case, seconds in zip(chosen, narrower, strict=True):
            if case.own == own:
                standings[own].append(compare(case.name, case.calls(), seconds))
    ranked = sorted((gain, name) for gain, at_limit, name in standings[True] if not at_limit)
    print("\nLeast speed-ups:", "; ".join(f"{gain:.2f} for {name}" for gain, name in ranked[:3]))
    misses = [name for gain, name in ranked if gain < 2]
    print("Under twice the peer and over twice the write:", "; ".join(misses) or "none")


if __name__ == "__main__":
    main()
