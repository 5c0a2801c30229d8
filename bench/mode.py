"""`find_mode` beside the same estimator in NumPy and scikit-learn's MeanShift."""

from harness import race, row, table

# isort: split
import numpy as np
from sklearn.cluster import MeanShift, estimate_bandwidth

import paths  # noqa: F401
from oracles.modes import numpy_mode
from striate import find_mode

# Each has its mode at the origin.
DENSITIES = {
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
    "heavy-tailed": lambda rng, shape: rng.normal(size=shape) * rng.lognormal(size=(shape[0], 1)),
    "skewed": lambda rng, shape: rng.gamma(3, size=shape) - 2,
}
CASES = [
    ("Gaussian", 100_000, 61),
    ("heavy-tailed", 100_000, 61),
    ("skewed", 10_000, 61),
    ("Gaussian", 2000, 61),
    ("Gaussian", 500, 61),
    ("Gaussian", 20_000, 250),
    ("skewed", 30_011, 17),
    ("skewed", 100_000, 5),
    ("skewed", 100_000, 1),
    ("skewed", 10_000, 2),
    ("Gaussian", 1000, 8),
    ("skewed", 1000, 2),
]


def scikit_learn_mode(samples):
    bandwidth = estimate_bandwidth(samples, n_samples=300)
    return MeanShift(bandwidth=bandwidth, seeds=samples[:4]).fit(samples).cluster_centers_[0]


def striate_mode(samples):
    return find_mode(samples, threads=1).location


def compare(peer, name, cases):
    columns = "Striate ms", f"{name} ms", "ratio", "Striate error", f"{name} error"
    table(f"find_mode and {name}, one thread", "density", "samples", *columns)
    for density, *shape in cases:
        times, errors = [], []
        for seed in range(1 if np.prod(shape) > 1e6 else 4):
            samples = DENSITIES[density](np.random.default_rng(seed), shape).astype(np.float32)
            found = {}
            calls = [
                lambda f=f, x=samples, to=found: to.update({f: f(x)}) for f in (striate_mode, peer)
            ]
            times.append(race(*calls, seconds=0, rounds=2))
            errors.append([np.mean(location**2) for location in found.values()])
        ours, theirs = 1e3 * np.mean(times, axis=0)
        size = "{} x {}".format(*shape)
        row(density, size, ours, theirs, theirs / ours, *np.sqrt(np.mean(errors, axis=0)))


if __name__ == "__main__":
    compare(numpy_mode, "NumPy", CASES)
    compare(scikit_learn_mode, "scikit-learn", [("skewed", 10_000, 2), ("skewed", 30_011, 17)])
