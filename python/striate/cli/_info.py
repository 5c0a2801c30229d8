"""Print the version, SIMD level, threads and FFTW build."""

import argparse

from striate import _core


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """This command has no options."""


def run(args: argparse.Namespace) -> int:
    version, simd, fftw = _core.build_info()
    print(f"version: {version}\nsimd: {simd}\nthreads: {_core.default_threads()}\nfftw: {fftw}")
    return 0
