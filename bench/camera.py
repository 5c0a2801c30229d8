"""Synthetic scenes, saved as people save photographs."""

import numpy as np
from PIL import Image


def save_jpeg(path, light, quality=85):
    """Save linear light as a camera would: sRGB, 8 bits, three channels, compressed."""
    light = light.clip(0, 1)
    encoded = np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    Image.fromarray(np.rint(255 * encoded).astype(np.uint8)).convert("RGB").save(
        path, quality=quality
    )
