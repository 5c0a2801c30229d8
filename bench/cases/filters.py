"""The filter bank, phase congruency, jets and the classes of pixels."""

from collections import deque
from functools import partial

import diplib
import numpy as np
import scipy.fft
from phasepack import phasecong

import features_peer
import jet_peers
import peers
import striate
from cases.registry import case, grey, size

BANK = striate.LogGaborBank(boundary="periodic")


@case("LogGaborBank.energy")
def energy(shape):
    image = grey(shape)
    yield size(shape), partial(BANK.energy, image, np.ones((5, 12, *shape), np.float32))
    yield "pyFFTW", partial(peers.pyfftw_energy(shape), image)
    yield "SciPy", partial(peers.scipy_energy(shape), image)


@case("LogGaborBank.responses")
def responses(shape):
    image = grey(shape)
    yield size(shape), partial(BANK.responses, image, np.ones((5, 12, *shape), np.complex64))
    yield "pyFFTW", partial(peers.pyfftw_responses(shape), image)


@case("LogGaborBank.iter_responses")
def one_at_a_time(shape):
    image = grey(shape)
    yield size(shape), lambda: deque(BANK.iter_responses(image), 0)
    yield "pyFFTW", partial(peers.pyfftw_responses(shape, kept=1), image)


@case("LogGaborBank.pooled_energy", (80, 96), (720, 960))
def pooled(shape):
    image = grey(shape)
    yield size(shape), partial(BANK.pooled_energy, image)
    bank = peers.pyfftw_energy(shape)
    yield "pyFFTW", lambda: peers.cell_means(bank(image))


@case("LogGaborBank.transfer")
def transfer(shape):
    yield size(shape), partial(BANK.transfer, shape)
    yield "NumPy", partial(peers.numpy_transfer, shape)


@case("phase_congruency")
def congruency(shape):
    image = grey(shape)
    yield size(shape), partial(striate.phase_congruency, image, boundary="periodic")
    yield "phasepack", partial(phasecong, image, nscale=4)

    def tuned():
        invert = partial(features_peer.inverted, "pyfftw")
        return list(features_peer.congruency(scipy.fft.fft2(image), shape, invert))

    yield "pyFFTW", tuned


@case("jet")
def jet(shape):
    image = grey(shape)
    yield f"{size(shape)}, σ = 1.5", partial(striate.jet, image, 1.5)
    yield "OpenCV", partial(jet_peers.opencv_jet, image, 1.5)
    yield "SciPy", partial(jet_peers.fft_jet(shape, 1.5), image)
    diplib.SetNumberOfThreads(1)
    yield "DIPlib", lambda: [diplib.Gauss(image, [1.5], list(n)) for n in jet_peers.SECOND_ORDER]


def opencv_bifs(image, sigma):
    return jet_peers.numpy_bifs(jet_peers.opencv_jet(image, sigma), sigma)


@case("basic_image_features")
def bifs(shape):
    image = grey(shape)
    yield size(shape), partial(striate.basic_image_features, image, 1.5)
    yield "OpenCV", partial(opencv_bifs, image, 1.5)


@case("bif.bif_columns")
def columns(shape):
    image = grey(shape)
    yield size(shape), partial(striate.bif.bif_columns, image)

    def peer():
        labels = [opencv_bifs(image, sigma).ravel() for sigma in (1, 2, 4, 8)]
        return np.bincount(np.ravel_multi_index(labels, (7,) * 4))

    yield "OpenCV", peer


@case("gtt.classify")
def classify(shape):
    image = grey(shape)
    yield size(shape), partial(striate.gtt.classify, image, 1.5)
    yield "OpenCV's jet alone", partial(jet_peers.opencv_jet, image, 1.5)
