"""Pessimistic mean shift in NumPy, on BLAS: the oracle and the peer of `find_mode`."""

import numpy as np
from scipy.optimize import minimize_scalar


def aperture_weights(squared, dims, z):
    """The weights, at these squared distances, of the aperture size that maximises J."""
    squared = squared * (dims / np.median(squared))
    nearest = squared.min()
    squared -= nearest

    def weights(log_sharpness):
        return np.exp(np.maximum(np.float32(-0.5 * np.exp(log_sharpness)) * squared, -40))

    def cost(log_sharpness):
        w = weights(log_sharpness)
        sure = w.sum() - z * np.sqrt(w @ w)
        if sure <= 0:
            return 1e6 * (20 + log_sharpness)
        return 0.5 * np.exp(log_sharpness) * nearest - np.log(sure) - dims / 2 * log_sharpness

    best = minimize_scalar(cost, bounds=(-4, 10), method="bounded", options={"xatol": 0.01})
    return weights(best.x)


def numpy_mode(samples, pessimism=5.0, shrinkage=0.3, iterations=100, tolerance=2e-3):
    """One climb from the median, over every sample at every step."""
    samples = samples.astype(np.float32)
    count, dims = samples.shape
    centre, whiten = np.median(samples, axis=0), np.eye(dims, dtype=np.float32)
    z = np.sqrt(count) / 3
    for _ in range(iterations):
        z = max(pessimism, 0.8 * z)
        white = (samples - centre) @ whiten
        w = aperture_weights(np.einsum("ij,ij->i", white, white), dims, z)
        inside = w > 1e-6
        w, near = w[inside] / w[inside].sum(), samples[inside]
        previous, centre = centre, w @ near
        spread = (near - centre) * np.sqrt(w)[:, None]
        covariance = (spread.T @ spread).astype(np.float64)
        size = np.trace(covariance)
        shape = (1 - shrinkage) * covariance + shrinkage * size / dims * np.eye(dims)
        whiten = np.linalg.inv(np.linalg.cholesky(shape)).T.astype(np.float32)
        if z == pessimism and np.linalg.norm(centre - previous) < tolerance * np.sqrt(size):
            break
    return centre
