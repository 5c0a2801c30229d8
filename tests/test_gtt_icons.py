"""The 1-D icons, against general optimisers and the forms that the paper derives."""

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from scipy.special import erf

from striate.gtt import NORMS, icon
from striate.gtt.geometry import APERTURE, FILTERS, POSITIONS, SIGMA

PHASES = [-np.pi / 2, -1.2, -np.pi / 4, -0.3, 0, 0.01, 0.6, 0.9, np.pi / 2, 2.5, -7.0]
DIFFERENCES = np.diff(np.eye(64), axis=0)


def wanted_jet(phase):
    return np.array([0, np.cos(phase), np.sin(phase) / SIGMA])


def linear_programme(cost, inequalities, phase):
    equalities = np.pad(FILTERS, ((0, 0), (0, len(cost) - 64)))
    zeros = np.zeros(len(inequalities))
    return linprog(
        cost, inequalities, zeros, 1e4 * equalities, 1e4 * wanted_jet(phase), bounds=(None, None)
    ).fun


def test_filters_measure_value_slope_and_curvature():
    assert FILTERS.sum(axis=1) == pytest.approx([1, 0, 0], abs=1e-15)
    assert pytest.approx([0, 1, 0], abs=1e-4) == FILTERS @ POSITIONS
    assert pytest.approx([24, 0, 1], rel=1e-3, abs=1e-12) == FILTERS @ (POSITIONS**2 / 2)
    assert APERTURE / APERTURE[31] == pytest.approx(np.sqrt(FILTERS[0] / FILTERS[0, 31]))


@pytest.mark.parametrize("norm", NORMS)
def test_icons_measure_back(norm):
    measured = icon(PHASES, norm) @ FILTERS.T
    np.testing.assert_allclose(measured, [wanted_jet(p) for p in PHASES], atol=1e-11)


@pytest.mark.parametrize("phase", PHASES)
def test_range_and_total_variation_match_linear_programming(phase):
    eye, one, zero = np.eye(64), np.ones((64, 1)), np.zeros((64, 1))
    between = np.block([[eye, -one, zero], [-eye, zero, one]])
    least = linear_programme(np.r_[np.zeros(64), 1, -1], between, phase)
    assert np.ptp(icon(phase, "range")) == pytest.approx(least, rel=1e-6)

    below = np.block([[DIFFERENCES, -np.eye(63)], [-DIFFERENCES, -np.eye(63)]])
    least = linear_programme(np.r_[np.zeros(64), np.ones(63)], below, phase)
    assert np.abs(np.diff(icon(phase, "total-variation"))).sum() == pytest.approx(least, rel=1e-6)


@pytest.mark.parametrize("phase", [-1.2, 0.3])
@pytest.mark.parametrize(
    ("norm", "operator"), [("variance", np.eye(64) - 1 / 64), ("roughness", DIFFERENCES)]
)
def test_variance_and_roughness_match_a_constrained_optimiser(phase, norm, operator):
    form = operator.T @ operator
    same_jet = {"type": "eq", "fun": lambda p: FILTERS @ p - wanted_jet(phase)}
    found = minimize(
        lambda p: (p @ form @ p, 2 * form @ p),
        np.zeros(64),
        jac=True,
        constraints={**same_jet, "jac": lambda _: FILTERS.copy()},
        options={"ftol": 1e-12, "maxiter": 500},
    )
    np.testing.assert_allclose(icon(phase, norm), found.x, atol=1e-3)


def test_icons_have_the_forms_in_the_paper():
    def jumps(profile):
        return POSITIONS[:-1][np.abs(np.diff(profile)) > 0.3 * np.abs(np.diff(profile)).max()] + 0.5

    assert jumps(icon(0.5, "total-variation")) == pytest.approx(SIGMA * np.tan(0.5), abs=1)
    assert jumps(icon(np.pi / 2, "total-variation")) == pytest.approx([-SIGMA, SIGMA], abs=0.5)
    where = jumps(icon(1.1, "range"))
    assert where[0] * where[-1] == pytest.approx(-(SIGMA**2), rel=0.15)
    assert np.corrcoef(icon(0, "roughness"), erf(POSITIONS / SIGMA / 2**0.5))[0, 1] > 0.99999


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="'total-variation'"):
        icon(0, "tv")
    with pytest.raises(ValueError, match="finite"):
        icon(np.nan, "range")
