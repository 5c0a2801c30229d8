"""The stages of RGFF and VP_T in their cheapest forms, on pyFFTW, OpenCV and NumPy.

They wrap at the border where Striate mirrors, take squares for disks, and cut by plain linkage.
"""

import cv2
import numpy as np
import scipy.fft
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

import peers
from local_peers import opencv_radii


def active_filters(energy):
    heights = energy.max(axis=(1, 2))
    return np.flatnonzero(heights > 0.1 * heights.max()), heights


def strongest_peaks(values, height, most):
    found = np.flatnonzero(values >= cv2.max(cv2.dilate(values, None), 0.3 * float(height)))
    return found[np.argpartition(-values.take(found), min(most, len(found) - 1))[:most]]


def cut(distances, height):
    return fcluster(linkage(squareform(distances, checks=False), "average"), height, "distance")


def by_energy(energy, active, points):
    shares = energy.reshape(len(energy), -1)[np.ix_(active, points)]
    shares /= shares.sum(axis=0)
    shares -= shares.mean(axis=1, keepdims=True)
    shares /= np.linalg.norm(shares, axis=1, keepdims=True)
    return cut(np.maximum(1 - shares @ shares.T, 0), 1)


def synthesis(shape):
    gains = peers.float_gains(shape)
    even = (gains + np.roll(gains[:, ::-1, ::-1], 1, (1, 2)))[..., : shape[1] // 2 + 1]

    def patterns(image, active, labels):
        members = np.zeros((labels.max(), len(gains)), np.float32)
        members[labels - 1, active] = 1
        found = scipy.fft.irfft2(scipy.fft.rfft2(image) * np.tensordot(members, even, 1), shape)
        return found, image - found.sum(axis=0)

    return patterns


def decompose(shape):
    bank, patterns = peers.pyfftw_energy(shape), synthesis(shape)
    most = max(64, int(np.sqrt(np.prod(shape))) // 4)

    def run(image):
        energy = bank(image)
        active, heights = active_filters(energy)
        points = np.concatenate([strongest_peaks(energy[f], heights[f], most) for f in active])
        return patterns(image, active, by_energy(energy, active, points))

    return run


def square_statistics(share, points, radii):
    sums, squares = cv2.integral2(share, sdepth=cv2.CV_64F)
    logs = cv2.integral(share * cv2.log(share + 1e-30), sdepth=cv2.CV_64F)
    reach = radii.astype(int)[:, None]
    (top, left), (bottom, right) = (
        np.clip(points + r, 0, share.shape).T for r in (-reach, reach + 1)
    )
    width, area = share.shape[1] + 1, (bottom - top) * (right - left)
    corners = np.array(
        [bottom * width + right, top * width + left, top * width + right, bottom * width + left]
    )
    total, square, log = ([1, 1, -1, -1] @ table.take(corners) for table in (sums, squares, logs))
    variance = np.maximum(square / area - (total / area) ** 2, 0)
    total += 1e-30
    return np.sqrt(variance), variance * area / total, np.log(np.abs(total)) - log / total


def published(shape):
    bank, patterns = peers.pyfftw_responses(shape), synthesis(shape)
    most = 3 * max(64, int(np.sqrt(np.prod(shape))) // 4)

    def run(image):
        responses = bank(image)
        energy = np.abs(responses)
        active, heights = active_filters(energy)
        own = [strongest_peaks(energy[f], heights[f], most) for f in active]
        places, total = np.concatenate(own), energy.sum(axis=0)
        points = np.column_stack(np.unravel_index(places, shape))
        table = np.empty((5, len(active), len(places)), np.float32)
        for features, f in zip(table.swapaxes(0, 1), active, strict=True):
            share = energy[f] / total
            features[:2] = np.angle(responses[f].take(places)), share.take(places)
            features[2:] = square_statistics(share, points, opencv_radii(energy[f], points))
        owners = np.repeat(range(len(active)), [*map(len, own)])
        gaps = np.abs(table - table[:, owners, range(len(places))][:, None])
        pooled = np.tensordot(1 / gaps.max(axis=(1, 2)), gaps, 1)
        starts = np.searchsorted(owners, range(len(active)))
        distances = np.add.reduceat(pooled * pooled * pooled, starts, axis=1) ** (2 / 3)
        distances += distances.T
        return patterns(image, active, cut(distances, np.median(distances)))

    return run


def window_features(even, odd, energy):
    cells = (energy.shape[1] // 8, energy.shape[0] // 8)
    maps = cv2.magnitude(even, odd), energy, energy * energy, energy * cv2.log(energy)
    agreement, mean, squares, logs = (
        cv2.GaussianBlur(cv2.resize(one, cells, interpolation=cv2.INTER_AREA), (5, 5), 1).ravel()
        for one in maps
    )
    variance = np.maximum(squares - mean * mean, 0)
    textures = agreement / mean, np.sqrt(variance), variance / mean, np.log(mean) - logs / mean
    return np.array([mean, *np.sort(textures)])


def vp(shape):
    energies, bank = peers.pyfftw_energy(shape), peers.pyfftw_responses(shape)
    grid = np.linspace(0, np.prod(shape) - 1, 2048).astype(int)

    def features(image, active, labels):
        responses = bank(image * np.float32(5 / image.mean()))
        for label in np.unique(labels):
            summed, energy = np.zeros(shape, np.complex64), np.full(shape, 0.01, np.float32)
            for f in active[labels == label]:
                np.tanh(responses[f].view(np.float32), out=responses[f].view(np.float32))
                summed += responses[f]
                energy += np.abs(responses[f])
            yield window_features(summed.real.copy(), summed.imag.copy(), energy)

    def run(scene, empty):
        energy = energies(scene)
        active, _ = active_filters(energy)
        labels = by_energy(energy, active, grid)
        one, other = (np.array([*features(image, active, labels)]) for image in (scene, empty))
        gaps = np.abs(one - other) / (other.std(axis=2, keepdims=True) + 1e-3)
        return np.cbrt((gaps**3).mean(axis=2)).sum() / len(gaps)

    return run
