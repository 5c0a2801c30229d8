"""Print the version, SIMD level, threads, FFTW build and licence."""

import argparse

from striate import _core


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This command has no options."""


def run(args: argparse.Namespace) -> int:
    version, simd, fftw = _core.build_info()
    print(f"version: {version}\nsimd: {simd}\nthreads: {_core.default_threads()}")
    if fftw:
        print(f"fftw: {fftw}\nlicence: GPL-3.0-or-later, since it contains FFTW")
    else:
        print("fftw: none (Bluestein's method)\nlicence: BSD-3-Clause")
    return 0
