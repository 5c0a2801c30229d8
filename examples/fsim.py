"""FSIM, a measure of image quality, built on Striate's phase congruency.

    python examples/fsim.py

It scores damaged copies of a photograph, from 0 to 1 for a perfect copy. The method is from
L. Zhang, L. Zhang, X. Mou and D. Zhang, "FSIM: a feature similarity index for image quality
assessment", IEEE Trans. Image Processing, 2011. Needs scikit-image.
"""

import numpy as np
from scipy import ndimage
from skimage import data, filters

import striate

YIQ = np.array([[0.299, 0.587, 0.114], [0.5959, -0.2746, -0.3213], [0.2115, -0.5227, 0.3112]])
FILTERS = {
    "scales": 4,
    "orientations": 4,
    "min_wavelength": 6,
    "ratio": 2,
    "spread": "gaussian",
    "bandwidth_degrees": 2.3548 * 45 / 1.2,  # a standard deviation of 1 / 1.2 of their spacing
    "boundary": "periodic",
}


def congruency(luminance):
    """All orientations' energy over all their amplitude, with no penalty for a narrow spread."""
    # FSIM's noise threshold is 1 / 1.7 of its own estimate of the mean plus two deviations. For
    # these filters that equals Striate's at k = 0.055. A gain of 0 makes every weight 1/2.
    maps = striate.phase_congruency(luminance, k=0.055, gain=0, by_orientation=True, **FILTERS)
    energy = 2 * (maps.by_orientation * maps.amplitudes).sum(axis=-3)
    return energy / (maps.amplitudes.sum(axis=-3) + 1e-7)


def gradient(luminance):
    """The length of Scharr's gradient, with zeros outside the image."""
    return np.hypot(*(filters.scharr(luminance, axis=axis, mode="constant") for axis in (0, 1)))


def similarity(first, second, constant):
    return (2 * first * second + constant) / (first**2 + second**2 + constant)


def fsim(reference, copy):
    """FSIM of two grey images, or FSIMc of two RGB images. Values run from 0 to 255."""
    pair = np.array([reference, copy], float)
    pair = pair @ YIQ.T if pair.ndim == 4 else pair[..., None]
    # Blocks are averaged until the shorter side is about 256 pixels.
    block = max(1, round(min(pair.shape[1:3]) / 256))
    rows, columns = np.array(pair.shape[1:3]) // block
    pair = pair[:, : rows * block, : columns * block].reshape(2, rows, block, columns, block, -1)
    luminance, *chroma = np.moveaxis(pair.mean(axis=(2, 4)), -1, 0)

    features = congruency(luminance)
    score = similarity(*features, 0.85) * similarity(*map(gradient, luminance), 160)
    for channel in chroma:
        score *= np.abs(similarity(*channel, 200)) ** 0.03
    return float(np.average(score, weights=features.max(axis=0) + 1e-7))


def damaged(image):
    """Copies of an 8-bit image, by the name of their damage."""
    pixels = image.astype(float)
    noise = np.random.default_rng(0).standard_normal(image.shape)
    copies = {
        "slight noise": pixels + 5 * noise,
        "heavy noise": pixels + 30 * noise,
        "blur": ndimage.gaussian_filter(pixels, 3, axes=(0, 1)),
        "8 levels": pixels // 32 * 32 + 16,
        "half the contrast": pixels / 2 + 64,
        "shift": np.roll(pixels, 4, axis=1),
    }
    return {name: copy.clip(0, 255) for name, copy in copies.items()}


if __name__ == "__main__":
    photograph = data.astronaut()
    for damage, copy in damaged(photograph).items():
        print(f"{damage:18} {fsim(photograph, copy):.4f}")
