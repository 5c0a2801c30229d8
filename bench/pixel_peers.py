"""Pixel features from the two libraries that were written to compute them quickly.

Each returns its maps as they come, so it is not charged for putting them into one array.
"""

DEFAULT = ("intensity", "gradient", "hessian")
ILASTIK = ("intensity", "gradient", "laplacian", "hessian", "structure_tensor")


def bioimage_features(image, sigmas, features=DEFAULT):
    """A list of (..., channels) arrays, from bioimage-cpp with its default, shorter filters."""
    from bioimage_cpp import filters

    calls = {
        "intensity": lambda s: filters.gaussian_smoothing(image, s)[..., None],
        "gradient": lambda s: filters.gaussian_gradient_magnitude(image, s)[..., None],
        "laplacian": lambda s: filters.laplacian_of_gaussian(image, s)[..., None],
        "hessian": lambda s: filters.hessian_of_gaussian_eigenvalues(image, s),
        "structure_tensor": lambda s: filters.structure_tensor_eigenvalues(image, s, s / 2),
    }
    return [calls[name](sigma) for sigma in sigmas for name in features]


def fastfilters_features(image, sigmas):
    """The same from fastfilters2, which computes all of `ILASTIK`, and for images only."""
    from fastfilters2 import compute_filters

    return [compute_filters(image, sigma).transpose(1, 2, 0) for sigma in sigmas]
