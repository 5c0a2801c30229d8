"""Scenes of superposed sources, and a score for how well patterns separate them.

Each family maps a seed to (image, sources). The real textures come with scikit-image.
"""

from functools import cache

import numpy as np
import skimage.data
from scipy.ndimage import gaussian_filter, map_coordinates

import paths  # noqa: F401
from oracles.log_gabor import transfer

SIDE = 256
_Y, _X = np.mgrid[:SIDE, :SIDE].astype(float)
_PASSBAND = transfer((SIDE, SIDE)).sum(axis=(0, 1))


def frame(rng, angle=0.0):
    """Rotated coordinates about a random centre."""
    y, x = rng.uniform(70, SIDE - 70, 2)
    cos, sin = np.cos(angle), np.sin(angle)
    return (_X - x) * cos + (_Y - y) * sin, (_Y - y) * cos - (_X - x) * sin


def window(rng, u, v):
    return np.exp(-((np.hypot(u, v) / rng.uniform(40, 60)) ** 4))


def patch(rng, source):
    return source * window(rng, *frame(rng))


def lines(rng, angle):
    frames = [frame(rng, angle) for _ in range(3)]
    return sum(
        np.exp(-0.5 * (u / rng.uniform(1, 2)) ** 2 - (v / rng.uniform(45, 65)) ** 4)
        for u, v in frames
    )


def grating(rng, angle):
    u, v = frame(rng, angle)
    return np.tanh(3 * np.sin(2 * np.pi * u / rng.uniform(10, 26))) * window(rng, u, v)


def rings(rng, shortest, longest):
    u, v = frame(rng)
    return np.sin(2 * np.pi * np.hypot(u, v) / rng.uniform(shortest, longest)) * window(rng, u, v)


def grain(rng):
    noise = rng.standard_normal((SIDE, SIDE))
    return patch(rng, gaussian_filter(noise, 0.5) - gaussian_filter(noise, 0.9))


def blobs(rng):
    return sum(np.exp(-0.5 * (np.hypot(*frame(rng)) / rng.uniform(6, 8)) ** 2) for _ in range(3))


@cache
def _photograph(name):
    return getattr(skimage.data, name)() / 255


def texture(rng, name, angle, zoom=1, blur=0):
    """`blur` may differ between the photograph's rows and columns, which streaks it."""
    (u, v), whole = frame(rng, angle), gaussian_filter(_photograph(name), blur)
    places = [v / zoom + whole.shape[0] / 2, u / zoom + whole.shape[1] / 2]
    turned = map_coordinates(whole, places, order=1, mode="reflect")
    return turned - turned.mean()


def fine(rng, angle):
    """Grass or gravel, from afar or without its coarse part."""
    name = rng.choice(["grass", "gravel"])
    if rng.random() < 0.4:
        return texture(rng, name, angle, rng.uniform(0.3, 0.6))
    whole = texture(rng, name, angle)
    return whole - gaussian_filter(whole, rng.uniform(1, 2))


def coarse(rng, angle):
    """Grass or gravel, from near or out of focus."""
    name = rng.choice(["grass", "gravel"])
    if rng.random() < 0.5:
        return texture(rng, name, angle, rng.uniform(2.5, 5), 0.7)
    return texture(rng, name, angle, 1, rng.uniform(2, 4.5))


def oriented(rng, angle):
    """Brick, print or streaked grass, with wave vectors mostly at `angle`."""
    name = rng.choice(["brick", "brick", "text", "page", "grass"])
    turn = np.pi / 2 * (name in ("text", "page"))
    return texture(rng, name, angle + turn, rng.uniform(0.6, 1.6), (6 * (name == "grass"), 0))


def bandpass(source):
    """The part of a source that the default bank can see."""
    return np.fft.ifft2(np.fft.fft2(source) * _PASSBAND).real


def superpose(rng, sources, contrasts=(1, 1, 1)):
    """(image, sources), over faint noise."""
    sources = [0.03 * c * s / bandpass(s).std() for s, c in zip(sources, contrasts, strict=False)]
    noise = 0.003 * rng.standard_normal((SIDE, SIDE))
    return (0.5 + sum(sources) + noise).astype(np.float32), sources


def _start(seed):
    rng = np.random.default_rng(seed)
    a = rng.uniform(0, np.pi)
    return rng, a, a + rng.uniform(np.pi / 3, 2 * np.pi / 3)


def two_shapes(seed, contrasts=(1, 1)):
    rng, a, b = _start(seed)
    kinds = (
        lambda: (lines(rng, a), lines(rng, b)),
        lambda: (grating(rng, a), grating(rng, b)),
        lambda: (lines(rng, a), grating(rng, b)),
        lambda: (rings(rng, 3.5, 5), rings(rng, 22, 30)),
        lambda: (grain(rng), blobs(rng)),
        lambda: (rings(rng, 3.5, 5), blobs(rng)),
    )
    return superpose(rng, kinds[seed % 6](), contrasts)


def unequal_shapes(seed, ratio=4):
    return two_shapes(seed, (1, 1 / ratio) if seed // 6 % 2 else (1 / ratio, 1))


def three_shapes(seed):
    rng, a, b = _start(seed)
    kinds = (
        lambda: (lines(rng, a), grating(rng, a + np.pi / 3), lines(rng, a - np.pi / 3)),
        lambda: (grating(rng, a), grating(rng, b), grain(rng)),
        lambda: (rings(rng, 3.5, 5), grating(rng, a), lines(rng, b)),
    )
    return superpose(rng, kinds[seed % 3]())


def shape_on_texture(seed):
    """The texture fills the frame or, for half of the seeds, a patch."""
    rng, a, b = _start(seed)
    ground = texture(rng, ("brick", "grass", "gravel")[seed % 3], a)
    shape = (grating(rng, b), lines(rng, b), blobs(rng), rings(rng, 22, 30))[seed % 4]
    return superpose(rng, [patch(rng, ground) if seed // 12 % 2 else ground, shape])


def two_shapes_on_texture(seed):
    """The shapes are fainter than the texture, and 30 to 90 degrees apart."""
    rng, a, _ = _start(seed)
    second = (grating, lines, grating)[seed % 3](rng, a + rng.uniform(np.pi / 6, np.pi / 2))
    sources = [texture(rng, ("grass", "gravel")[seed % 2], a), lines(rng, a), second]
    return superpose(rng, sources, (1, *rng.uniform(0.4, 1, 2)))


def two_textures(seed):
    """Both fill the frame or, for half of the seeds, a patch each."""
    rng, a, b = _start(seed)
    pairs = (
        "brick brick",
        "brick grass",
        "brick gravel",
        "brick text",
        "text grass",
        "text gravel",
    )
    first, second = pairs[seed % 6].split()
    sources = [texture(rng, first, a), texture(rng, second, b)]
    return superpose(rng, [patch(rng, s) for s in sources] if seed // 6 % 2 else sources)


def unlike_textures(seed):
    """Textures that differ in scale or direction. For a third of the seeds, each is a patch."""
    rng, a, b = _start(seed)
    first, second = ((fine, coarse), (oriented, fine), (oriented, coarse), (oriented, oriented))[
        seed % 4
    ]
    sources = [first(rng, a), second(rng, b)]
    return superpose(rng, [patch(rng, s) for s in sources] if seed % 3 == 0 else sources)


def separation(patterns, sources):
    """Correlation of the worst-recovered source with its best pattern; 1 is ideal."""
    rows = [picture.ravel() for picture in (*map(bandpass, sources), *patterns)]
    return np.corrcoef(rows)[: len(sources), len(sources) :].max(axis=1).min()
