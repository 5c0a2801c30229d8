"""Timing and reporting for every benchmark. Import this first: it puts the peers on one thread."""

import os
import subprocess
import sys
import time

for _name in [name for name in os.environ if name.startswith("OPENBLAS_")]:
    del os.environ[_name]  # a stray override of its kernels would slow the peer
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
if os.environ.get("STRIATE_SIMD") == "avx2":  # hold the peers that allow it to the same level
    os.environ.update(
        NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR",
        OPENBLAS_CORETYPE="Haswell",
        OPENCV_CPU_DISABLE="AVX512-SKX",
        OPENCV_IPP="avx2",
    )


def race(*calls, seconds=0.5, rounds=3):
    """Best wall time of each call, in seconds. They take turns, so noise hits all alike."""
    best = [float("inf")] * len(calls)
    done, end = 0, time.perf_counter() + seconds
    while done < rounds or time.perf_counter() < end:
        for i, call in enumerate(calls):
            start = time.perf_counter()
            call()
            best[i] = min(best[i], time.perf_counter() - start)
        done += 1
    return best


def table(title, *columns):
    """Start a Markdown table."""
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    """One table row; floats keep three significant figures."""
    texts = (f"{float(f'{cell:.3g}'):g}" if isinstance(cell, float) else cell for cell in cells)
    print("|", " | ".join(map(str, texts)), "|", flush=True)


def peak_gigabytes(code):
    """Peak resident memory of a fresh Python process that runs `code` (Linux only)."""
    report = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    printed = subprocess.check_output([sys.executable, "-c", code + report], text=True)
    return int(printed.split()[-1]) * 1024 / 1e9
