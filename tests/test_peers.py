"""The benchmarks' peers give Striate's answer. Others are tested beside what they imitate."""

import numpy as np
import pytest
import skimage.data

import jet_peers
import peers
import striate

IMAGE = np.float32(skimage.data.camera()[100:228, 150:310] / 255)


def error(found, wanted):
    return np.abs(np.subtract(found, wanted)).max() / np.abs(wanted).max()


@pytest.mark.parametrize("sigma", [1, 2, 4])
def test_jets(sigma):
    inner = np.s_[40:-40, 40:-40]  # the FFT wraps round
    by_fft = jet_peers.fft_jet(IMAGE.shape, 2 * sigma)(IMAGE)
    for term, wanted in zip(
        jet_peers.opencv_jet(IMAGE, sigma), striate.jet(IMAGE, sigma), strict=True
    ):
        assert error(term, wanted) < 1e-3
    for term, wanted in zip(by_fft, striate.jet(IMAGE, 2 * sigma), strict=True):
        assert error(term[inner], wanted[inner]) < 1e-3


def test_pooled_energy():
    pooled = striate.LogGaborBank(boundary="periodic").pooled_energy(IMAGE)
    theirs = peers.cell_means(peers.opencv_energy(IMAGE.shape)(IMAGE))
    assert error(theirs, pooled.reshape(theirs.shape)) < 1e-4
