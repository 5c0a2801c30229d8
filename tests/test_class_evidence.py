"""The test of classes against noise, the report that opens with it, and a model's light."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import skimage.data

from oracles.noise import SPECTRA, gaussian_noise, scrambled
from striate import gtt, io
from striate.gtt.geometry import SCALED_POSITIONS

QUICK = {"count": 30_000, "repeats": 1, "resamples": 0}


@pytest.fixture(scope="module")
def photographs():
    return [getattr(skimage.data, name)() for name in ("astronaut", "camera", "coffee", "rocket")]


@pytest.fixture(scope="module")
def study():
    return gtt.ml_profiles([gtt.dead_leaves((256, 256), seed=seed) for seed in range(4)], **QUICK)


@pytest.fixture(scope="module")
def model(photographs):
    return gtt.fit_templates(gtt.ml_profiles(photographs, encoding="srgb", **QUICK))


def linear(srgb):
    light = np.where(srgb > 0.04045, ((srgb + 0.055) / 1.055) ** 2.4, srgb / 12.92)
    return light @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize("spectrum", SPECTRA)
def test_noise_has_no_classes(spectrum, rng):
    noise = [gaussian_noise(spectrum, 200, rng) for _ in range(4)]
    assert not gtt.class_evidence(gtt.ml_profiles(noise, **QUICK)).supported


def test_photographs_have_classes_until_they_are_scrambled(photographs, rng):
    options = {**QUICK, "count": 150_000}
    assert gtt.class_evidence(gtt.ml_profiles(photographs, encoding="srgb", **options)).supported
    noise = [scrambled(np.atleast_3d(each).mean(axis=-1), rng) for each in photographs]
    assert not gtt.class_evidence(gtt.ml_profiles(noise, **options)).supported


def test_dead_leaves_change_abruptly_on_both_sides(study):
    evidence = gtt.class_evidence(study)
    assert evidence.supported and evidence.abrupt == (True, True)
    # The null's step is a cosine, whose greatest fall over three bins is known.
    assert evidence.null_falls == pytest.approx(
        [np.cos(study.phases[3]) - np.cos(study.phases[0])] * 2, abs=0.02
    )


def test_the_null_is_exact_for_the_modes_of_a_gaussian_process(study):
    icons = replace(study, profiles=gtt.icon(study.phases, "roughness")[None])
    evidence = gtt.class_evidence(icons)
    assert evidence.null_error < 1e-9 and not evidence.beats_null and not any(evidence.abrupt)


def test_a_form_that_changes_gradually_has_no_classes(study):
    shifts = np.linspace(-1.5, 1.5, 33)[:, None]
    sliding = replace(study, profiles=np.tanh(4 * (SCALED_POSITIONS - shifts))[None])
    evidence = gtt.class_evidence(sliding)
    assert evidence.beats_null and not evidence.supported and "gradually" in evidence.verdict


def test_a_first_order_study_has_no_classes_to_test():
    with pytest.raises(ValueError, match="second-order"):
        gtt.class_evidence(gtt.ml_profiles("brownian", 1000, 1, order=1))


def report(study, folder):
    model = gtt.write_report(study, folder, figures=False, overwrite=True)
    return model, (folder / "report.md").read_text(encoding="utf-8")


def test_the_report_opens_with_the_verdict(study, tmp_path):
    for each, verdict in ((study, "are"), (gtt.ml_profiles("brownian", **QUICK), "are not")):
        opening = report(each, tmp_path)[1].split("\n\n")[2]
        assert opening.startswith(f"**The classes {verdict} supported.")


def test_a_ramp_has_no_edge_blur(study, tmp_path):
    assert "| edge blur |" in report(study, tmp_path)[1]
    profiles = study.profiles.copy()
    profiles[:, 16] = 6.9 * SCALED_POSITIONS
    model, text = report(replace(study, profiles=profiles), tmp_path)
    assert model.is_ramp and model.edge_blur < 0.3
    assert "is a ramp" in text and "edge blur" not in text and "edge_blur" not in repr(model)
    first_order = gtt.ml_profiles("brownian", 3000, 1, order=1)
    assert "is a ramp" in report(first_order, tmp_path)[1]


def test_a_model_is_applied_in_the_light_that_it_was_learned_in(photographs, model, tmp_path):
    pixels = photographs[0][100:300, 100:300]
    bare = SimpleNamespace(transitions=model.transitions)
    expected = gtt.classify(linear(pixels / 255), 2, bare)
    assert np.mean(gtt.classify(pixels, 2, bare, encoding="linear") != expected) > 0.03
    model.save(tmp_path / "model.npz")
    io.write_png(tmp_path / "photograph.png", pixels)
    learned_in_linear = replace(model, encoding="")
    for image, applied in (
        (pixels, model),
        (pixels / 255, gtt.TemplateModel.load(tmp_path / "model.npz")),
        (pixels, learned_in_linear),
        (io.imread(tmp_path / "photograph.png"), learned_in_linear),
        (linear(pixels / 255), learned_in_linear),
    ):
        assert np.mean(gtt.classify(image, 2, applied) != expected) < 1e-3
    with pytest.raises(ValueError, match="from 0 to 1"):
        gtt.classify(pixels * 1.0, 2, model)


def test_a_model_of_log_intensity_is_applied_to_the_log(photographs, model):
    pixels = photographs[2][:150, :200].clip(1)
    light, logged = linear(pixels / 255), replace(model, log=True)
    expected = gtt.classify(np.log(light), 2, model, encoding="linear")
    assert np.mean(gtt.classify(pixels, 2, logged) != expected) < 1e-3
    flat = gtt.classify(pixels, 2, model, flatness=0.05) == 0
    np.testing.assert_array_equal(gtt.classify(pixels, 2, logged, flatness=0.05) == 0, flat)
    assert not gtt.classify(np.zeros((2, 9, 3, 3), np.uint8), 2, logged).any()


def test_a_model_of_format_1_is_of_linear_light():
    model = gtt.TemplateModel.load(Path(__file__).parent / "data" / "texton-model-1.npz")
    assert (model.encoding, model.log, model.is_ramp) == ("", False, False)
