import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.stats import norm
from skimage.data import grass, gravel

from striate import gtt, io
from striate.gtt.geometry import FILTERS, POSITIONS, SIGMA

PHASES = (np.arange(33) - 16) * np.pi / 33
X = POSITIONS / SIGMA


def placed(form, phase):
    """The shift of `form` that has this phase, with the canonical jet."""

    def jet(shift):
        return FILTERS @ form(X - shift) * [1, 1, SIGMA]

    reach = 2.2 if abs(form(9) - form(-9)) > 0.5 else 1.2
    side = -np.sign(phase) * np.array([0, reach]) if reach < 2 else (-reach, reach)
    shift = brentq(lambda s: jet(s)[1:] @ [np.sin(phase), -np.cos(phase)], *side)
    return (form(X - shift) - jet(shift)[0]) / np.hypot(*jet(shift)[1:])


def model_profiles(light, dark, edge_blur=0.19, blurs=(0.3, 0.4), widths=(1.1, 0.8)):
    """Profiles from the paper's model, given each bar's weight in each bin."""
    forms = (
        lambda x: norm.cdf(x + widths[0], scale=blurs[0]) - norm.cdf(x - widths[0], scale=blurs[0]),
        lambda x: norm.cdf(x, scale=edge_blur),
        lambda x: norm.cdf(x - widths[1], scale=blurs[1]) - norm.cdf(x + widths[1], scale=blurs[1]),
    )
    weights = np.stack([light, 1 - light - dark, dark], axis=1)
    profiles = [
        sum(weight * placed(form, phase) for weight, form in zip(row, forms, strict=True) if weight)
        for phase, row in zip(PHASES, weights, strict=True)
    ]
    return np.array(profiles), weights


def ramp(middle):
    """Weights that fall from 1 to 0 over three bins around this one."""
    return np.clip(0.5 + (middle - np.arange(33)) / 4, 0, 1)


@pytest.mark.parametrize("noise", [0, 0.3])
@pytest.mark.parametrize(("light", "dark", "blur"), [(6, 7, 0.19), (8, 6, 0.1), (7, 7, 0.4)])
def test_known_parameters_are_recovered(rng, light, dark, blur, noise):
    profiles, weights = model_profiles(ramp(light), ramp(dark)[::-1], blur)
    model = gtt.fit_templates(profiles + rng.normal(0, noise, (3, 33, 64)))
    np.testing.assert_allclose(model.transitions, [PHASES[light], -PHASES[dark]], atol=0.02)
    np.testing.assert_allclose(model.weights, weights, atol=0.08)
    assert model.edge_blur == pytest.approx(blur, abs=0.015)
    np.testing.assert_allclose(model.bar_blurs, (0.3, 0.4), atol=0.025)
    np.testing.assert_allclose(model.bar_half_widths, (1.1, 0.8), atol=0.025)
    assert model.error < 0.01 + noise / 10


@pytest.mark.parametrize("edges", [(23, 24, 25), (26, 26, 27), (27, 28, 28)])
def test_repeats_that_disagree_give_their_mean_transition(edges):
    bins = np.arange(33)
    repeats = [model_profiles(1.0 * (bins < 6), 1.0 * (bins >= edge))[0] for edge in edges]
    expected = (np.mean(edges) / 33 - 0.5) * np.pi
    assert gtt.fit_templates(repeats).transitions[1] == pytest.approx(expected, abs=0.02)


def test_negation_exchanges_light_and_dark(rng):
    profiles = model_profiles(ramp(6), ramp(8)[::-1])[0] + rng.normal(0, 0.5, (33, 64))
    model, negated = gtt.fit_templates(profiles), gtt.fit_templates(-profiles[::-1, ::-1])
    np.testing.assert_allclose(negated.transitions, -np.flip(model.transitions), atol=1e-3)
    np.testing.assert_allclose(negated.bar_half_widths[::-1], model.bar_half_widths, atol=1e-3)


def test_a_file_that_lacks_a_field_is_named(tmp_path):
    io.save_arrays(tmp_path / "part.npz", "texton model", 1, {"error": 0.1})
    with pytest.raises(ValueError, match=r"part\.npz is damaged"):
        gtt.TemplateModel.load(tmp_path / "part.npz")


def test_abrupt_changes_lie_between_bins():
    bins = np.arange(33)
    model = gtt.fit_templates(model_profiles(1.0 * (bins < 7), 1.0 * (bins >= 25))[0])
    np.testing.assert_allclose(
        model.transitions, (np.array([7, 25]) / 33 - 0.5) * np.pi, atol=0.005
    )
    assert model.weights.max(axis=1).min() > 0.97


def test_the_error_is_the_papers(rng):
    profiles = model_profiles(ramp(6), ramp(7)[::-1])[0] + rng.normal(size=(33, 64))
    model = gtt.fit_templates(profiles)
    aperture = norm.pdf(X, scale=2**0.5)
    gap, a, b = (
        np.sqrt(p**2 @ aperture) for p in (profiles - model.profiles, profiles, model.profiles)
    )
    assert model.error == pytest.approx(np.sqrt(np.mean((2 * gap / (a + b)) ** 2)))


def test_absent_bars_are_not_invented():
    model = gtt.fit_templates(norm.cdf(X - np.linspace(-1.5, 1.5, 33)[:, None], scale=0.2))
    assert model.transitions == (-np.pi / 2, np.pi / 2)
    assert np.isnan([*model.bar_blurs, *model.bar_half_widths]).all()
    assert "not found" in model.plot().axes[-1].get_title()


@pytest.mark.parametrize("gain", [1e-200, 1e200])
def test_units_do_not_matter(gain):
    profiles = model_profiles(ramp(6), ramp(7)[::-1])[0]
    plain, scaled = gtt.fit_templates(profiles), gtt.fit_templates(gain * profiles)
    assert scaled.parameters == pytest.approx(plain.parameters, abs=1e-3)
    assert scaled.error == pytest.approx(plain.error, abs=1e-3)


@pytest.mark.parametrize(
    ("profiles", "message"),
    [
        (np.eye(33, 60), "must be"),
        (np.eye(1, 64), "step_blur"),
        (np.zeros((33, 64)), "constant"),
        (np.full((33, 64), np.nan), "finite"),
    ],
)
def test_refusals(profiles, message):
    with pytest.raises(ValueError, match=message):
        gtt.fit_templates(profiles)


def test_a_saved_model_classifies(rng, tmp_path):
    model = gtt.fit_templates(model_profiles(ramp(9), ramp(9)[::-1])[0])
    model.save(tmp_path / "model.npz")
    image = rng.random((60, 60))
    for copy in (gtt.TemplateModel.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        assert copy.parameters == model.parameters
        labels = gtt.classify(image, 2, copy)
        assert (labels == 1).sum() < (gtt.classify(image, 2) == 1).sum()


def test_format_1_still_opens():
    model = gtt.TemplateModel.load(Path(__file__).parent / "data" / "texton-model-1.npz")
    np.testing.assert_allclose(model.transitions, [PHASES[6], -PHASES[7]], atol=0.02)


def test_a_model_of_textures_without_edges_can_classify():
    model = gtt.fit_templates(gtt.ml_profiles([grass(), gravel()], count=100_000, repeats=2))
    assert model.transitions[0] <= model.transitions[1]
    assert {2, 3} <= set(np.unique(gtt.classify(grass(), 2, model=model)))
