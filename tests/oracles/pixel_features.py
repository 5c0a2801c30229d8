"""Pixel features from SciPy's filters, LAPACK's eigenvalues and direct formulas, in float64."""

from itertools import product

import numpy as np
from scipy.ndimage import gaussian_filter


def scipy_derivative(image, sigma, orders, spacing=1):
    """`orders` and `spacing` are in the array's order. An oracle from a sigma of one step up."""
    image = np.asarray(image, np.float64)
    steps, mean = np.broadcast_to(np.float64(spacing), image.ndim), image.mean()
    blurred = gaussian_filter(image - mean, sigma / steps, order=orders, truncate=7)
    return blurred / np.prod(steps**orders) if any(orders) else blurred + mean


def eigenvalues(entry, axes):
    """Of the symmetric matrices whose entries are entry(i, j), the largest first."""
    entries = {(i, j): entry(i, j) for i in range(axes) for j in range(i + 1)}
    matrices = np.stack([entries[max(at), min(at)] for at in product(range(axes), repeat=2)], -1)
    return np.linalg.eigvalsh(matrices.reshape(*matrices.shape[:-1], axes, axes))[..., ::-1]


def sato(values, sigma):
    across = np.maximum(values[..., :-1], 0)
    return sigma**2 * across.prod(axis=-1) ** (1 / across.shape[-1])


def frangi(values, gamma=None):
    by_size = np.take_along_axis(values, np.abs(values).argsort(axis=-1), -1)
    along, across = by_size[..., 0], by_size[..., 1:]
    norm = np.linalg.norm(values, axis=-1)
    gamma = norm.max() / 2 if gamma is None else gamma
    with np.errstate(all="ignore"):
        strength = np.exp(-2 * along**2 / np.abs(across[..., 0] * across[..., -1]))
        strength *= 1 - np.exp(-0.5 * (norm / gamma) ** 2)
        if across.shape[-1] == 2:
            strength *= 1 - np.exp(-2 * (across[..., 0] / across[..., 1]) ** 2)
    return np.where((across > 0).all(axis=-1), strength, 0)


def exact_features(image, sigma, spacing=1, window=0.5, black_ridges=True, gamma=None):
    """Each feature by name, with a last axis for its channels."""
    axes = np.ndim(image)
    unit = np.eye(axes, dtype=int)
    gradient = [scipy_derivative(image, sigma, orders, spacing) for orders in unit]
    hessian = eigenvalues(
        lambda i, j: scipy_derivative(image, sigma, unit[i] + unit[j], spacing), axes
    )
    tensor = eigenvalues(
        lambda i, j: scipy_derivative(
            gradient[i] * gradient[j], window * sigma, 0 * unit[0], spacing
        ),
        axes,
    )
    ridges = hessian if black_ridges else -hessian[..., ::-1]
    return {
        "intensity": scipy_derivative(image, sigma, 0 * unit[0], spacing)[..., None],
        "gradient": np.linalg.norm(gradient, axis=0)[..., None],
        "laplacian": hessian.sum(axis=-1, keepdims=True),
        "hessian": hessian,
        "structure_tensor": tensor,
        "sato": sato(ridges, sigma)[..., None],
        "frangi": frangi(ridges, gamma)[..., None],
    }
