"""Phase congruency, phase symmetry and the monogenic signal beside their peers, on one thread.

python bench/congruency.py [memory]
"""

from harness import peak_gigabytes, race, row, table  # isort: skip

import sys
from functools import partial

import numpy as np
import scipy.fft
from phasepack import phasecong, phasesym
from skimage import data, transform

from striate import monogenic, phase_congruency, phase_symmetry

SHAPES = (128, 128), (256, 256), (321, 481), (512, 512), (1024, 1024)
WAVELENGTH = 8


def monogenic_peer(shape):
    """In float32, with stored filters and real transforms. Its boundary is periodic."""
    down, across = np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1])
    radius = np.maximum(np.hypot(down, across), 1e-12)
    band = np.exp(-0.5 * (np.log(radius * WAVELENGTH) / np.log(0.55)) ** 2)
    gains = np.array([band, -1j * band * across / radius, -1j * band * down / radius], np.complex64)

    def maps(image):
        even, x, y = scipy.fft.irfft2(scipy.fft.rfft2(image) * gains, shape, overwrite_x=True)
        odd_power = x * x + y * y
        phase = np.arctan2(np.copysign(np.sqrt(odd_power), y), even)
        return np.sqrt(even * even + odd_power), phase, np.arctan2(np.abs(y), x * np.sign(y))

    return maps


def compare(title, peer_name, make_peer, ours, field, dtype=np.float64):
    columns = "size", f"{peer_name} ms", "Striate ms", "speed-up", "two threads", "correlation"
    table(title, *columns)
    for shape in SHAPES:
        image = (255 * transform.resize(data.camera(), shape)).astype(dtype)
        peer, results = make_peer(shape), []
        theirs, one, two = race(
            lambda p=peer, i=image, kept=results: kept.append(p(i)[0]),
            partial(ours, image, threads=1),
            partial(ours, image, threads=2),
            seconds=0.3,
            rounds=2,
        )
        maps = results[0], getattr(ours(image), field)
        agreement = np.corrcoef([each[32:-32, 32:-32].ravel() for each in maps])[0, 1]
        size = "x".join(map(str, shape))
        row(size, 1e3 * theirs, 1e3 * one, theirs / one, one / two, f"{agreement:.4f}")


def memory():
    table("6000x6000 float32", "call", "peak GB, with the image and the maps")
    image = "np.random.default_rng(0).random((6000, 6000), np.float32)"
    code = f"import numpy as np, striate; striate.phase_congruency({image})"
    row("`phase_congruency`", peak_gigabytes(code))


if __name__ == "__main__":
    if "memory" in sys.argv[1:]:
        memory()
    else:
        congruency_peer = partial(phasecong, nscale=4)
        compare(
            "`phase_congruency`", "phasepack", lambda _: congruency_peer, phase_congruency, "edges"
        )
        compare("`phase_symmetry`", "phasepack", lambda _: phasesym, phase_symmetry, "symmetry")
        at_one_scale = partial(monogenic, wavelength=WAVELENGTH)
        compare("`monogenic`", "SciPy", monogenic_peer, at_one_scale, "amplitude", np.float32)
