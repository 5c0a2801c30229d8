"""The list of cases, and the inputs that they share."""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from skimage import data

# Sides with small factors only, which suit the peers' transforms. bank.py has the primes.
SHAPES = (72, 96), (750, 1000)


class Case(NamedTuple):
    """`calls()` yields the input's label with Striate's call, then each peer's name and call."""

    name: str
    calls: Callable
    own: bool


CASES = []


def case(name, *inputs, own=True):
    """Register a generator for each input. `own` is false where other libraries do the work."""

    def register(calls):
        CASES.extend(Case(name, partial(calls, each), own) for each in inputs or SHAPES)
        return calls

    return register


def colour(shape):
    """A uint8 photograph. Tiles of it, where the shape is larger, keep its fine detail."""
    picture = data.coffee()
    if shape[1] < picture.shape[1]:
        return cv2.resize(picture, shape[::-1], interpolation=cv2.INTER_AREA)
    return np.pad(picture, ((0, shape[0]), (0, shape[1]), (0, 0)), "symmetric")[
        : shape[0], : shape[1]
    ].copy()


def grey(shape):
    return colour(shape) @ np.float32([0.2126, 0.7152, 0.0722]) / np.float32(255)


def scratch():
    """A new folder, which lasts until the process ends."""
    folder = tempfile.mkdtemp()
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def size(shape):
    return "×".join(map(str, shape))
