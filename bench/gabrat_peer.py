"""GabRat in NumPy, gathering only the neighbourhoods of the outline."""

import cv2
import numpy as np

REACH = 12
LUMINANCE = np.float32([0.2126, 0.7152, 0.0722])


def odd_gabors(angles):
    y, x = np.mgrid[-REACH : REACH + 1, -REACH : REACH + 1].reshape(2, -1, 1)
    theta = np.arange(angles) * np.pi / angles
    wave = np.sin(2 * np.pi / 9.5 * (x * np.cos(theta) + y * np.sin(theta)))
    return np.float32(wave * np.exp(-(x**2 + y**2) / 18))


FILTERS = {angles: odd_gabors(angles) for angles in (4, 180)}


def numpy_gabrat(scene, mask, angles=None):
    """For a target that is clear of the border. It checks nothing."""
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    near = np.s_[top - REACH : top + height + REACH, left - REACH : left + width + REACH]
    marks, grey = mask[near].view(np.uint8), np.float32(scene[near])
    grey = grey @ LUMINANCE if grey.ndim == 3 else grey
    rows, columns = np.nonzero(
        marks > cv2.erode(marks, np.uint8([[0, 1, 0], [1, 1, 1], [0, 1, 0]]))
    )

    def patches(image):
        windows = np.lib.stride_tricks.sliding_window_view(image, (2 * REACH + 1,) * 2)
        return windows[rows - REACH, columns - REACH].reshape(len(rows), -1)

    count = angles or 180
    normal = abs(patches(np.float32(marks)) @ FILTERS[count]).argmax(axis=1)
    seen, points = abs(patches(grey) @ FILTERS[count]), np.arange(len(rows))
    along, across = seen[points, normal], seen[points, (normal + count // 2) % count]
    radians = normal * np.pi / count
    lengths = None if angles else 1 / np.maximum(abs(np.cos(radians)), abs(np.sin(radians)))
    return np.average(across / (across + along), weights=lengths)
