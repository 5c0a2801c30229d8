"""`distinctness` against float64 formulas, what it must ignore, and people."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from oracles.log_gabor import exact_responses
from striate import target
from target_scenes import SHAPE, disk, eight_bit, linear, texture, with_target

CONES = np.array([[0.4122, 0.5364, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]])


def parts(*arguments, **keywords):
    return target.distinctness(*arguments, **keywords).parts


def score(*arguments, **keywords):
    return target.distinctness(*arguments, **keywords).score


def direct_parts(scene, mask):
    """The formulas of docs/distinctness.md, for a scene at 16 pixels per degree."""
    light = linear(scene)
    cones = np.log(light @ CONES.T / (light[~mask] @ [0.2126, 0.7152, 0.0722]).mean() + 0.15)
    long, medium, short = np.moveaxis(cones, 2, 0)
    yellow = (long + medium) / 2
    channels = np.stack([yellow / 0.22, (long - medium) / 0.08, (yellow - short) / 0.18], axis=2)

    precision = np.linalg.inv(np.cov(channels[~mask].T) + np.eye(3)) / 0.35**2
    offsets = (colour - channels[~mask] for colour in channels[mask])
    density = np.array([np.mean((1 + np.sum(o @ precision * o, 1)) ** -2.0) for o in offsets])
    rarity = np.log(np.mean(density ** (-1.3 / 2))) / 1.3

    bank = {"wavelengths": (6, 12), "orientations": 4, "degrees": 45}
    energy = np.abs([exact_responses(channels[..., c], **bank) for c in range(3)])
    clear = ~ndimage.maximum_filter(mask, 17)
    clutter = np.log1p(energy[..., clear].mean(-1).min(-1) / 0.02).mean()

    def patches(values):
        return ndimage.uniform_filter(values * clear, 25, mode="constant")[clear]

    levels = np.log([patches(plane) / patches(1.0) + 0.02 for plane in energy[0, 0]])
    offset = np.log(energy[0, 0][:, mask].mean(1) + 0.02) - levels.mean(1)
    pattern = np.log1p(np.mean(offset**2 / (levels.var(1) + 0.01)) * np.exp(1 - rarity))
    return rarity, pattern, clutter, np.log(mask.sum() / 16**2)


@pytest.mark.parametrize("tint", [(1, 1, 1), (1.8, 0.7, 1.2)])
def test_parts_match_their_formulas(tint):
    scene, mask = with_target(np.clip(texture(1, blur=0.8) * tint, 0, 1), disk(9))
    found = parts(scene, mask, pixels_per_degree=16)
    rarity, pattern, clutter, size = direct_parts(scene, mask)
    assert found["colour_rarity"] == pytest.approx(rarity, abs=0.03)  # the palette merges colours
    assert found["pattern_difference"] == pytest.approx(pattern, rel=0.03)
    assert (found["clutter"], found["size"]) == pytest.approx((clutter, size), abs=1e-3)


def test_score_follows_contrast_size_clutter_and_distractors():
    ground = texture()
    for change in ([0.4, -0.1, 0], [0.3, 0.3, 0.3], [-0.2, -0.3, -0.15]):
        shifted = [np.clip(ground + k * np.array(change), 0, 1) for k in (0, 0.25, 0.5, 1)]
        assert np.all(np.diff([score(*with_target(colour)) for colour in shifted]) > 0)
    assert np.all(np.diff([score(*with_target(mask=disk(r))) for r in (4, 9, 20)]) > 0)
    calm = (ground + ground.mean((0, 1))) / 2
    assert score(*with_target(ground=calm)) > score(*with_target()) + 0.3
    crowd = disk(centre=(30, 30)) | disk(centre=(120, 200))
    assert score(with_target(mask=crowd | disk())[0], disk()) < score(*with_target()) - 1


def test_a_target_that_differs_in_pattern_alone_is_seen():
    y, x = np.indices(SHAPE)
    upright, level = 0.5 + 0.2 * np.sin(x), 0.5 + 0.2 * np.sin(y)
    turned = score(np.where(disk(), level, upright), disk(), pixels_per_degree=16)
    assert turned > score(upright, disk(), pixels_per_degree=16) + 1


def test_types_encodings_and_exposure_agree():
    scene, mask = with_target()
    stored = eight_bit(scene)
    expected = pytest.approx(parts(stored, mask), abs=2e-3)
    deep = stored.astype(np.uint16) * 257
    for same in (stored / 255, np.float32(stored / 255), deep, deep.astype(">u2")):
        assert parts(same, mask) == expected
    for unit in (1, 1e-200, 4095, 1e200):
        assert parts(linear(stored / 255) * unit, mask, encoding="linear") == expected
    for same in (mask * 1, mask * np.uint8(255), np.asfortranarray(mask)):
        assert parts(stored, same) == expected
    grey = stored[..., 1]
    assert parts(grey, mask) == parts(np.dstack([grey] * 3), mask)


def test_flips_and_transposition_change_nothing():
    scene, mask = with_target(texture(2)[..., ::-1], disk(12, (50, 60)) | disk(9, (60, 72)))
    expected = pytest.approx(parts(scene, mask), abs=2e-3)
    assert parts(scene[::-1], mask[::-1]) == expected
    assert parts(scene.swapaxes(0, 1), mask.T) == expected


@pytest.mark.parametrize("scale", [None, 40])
def test_resolution_does_not_matter(scale):
    shape = (1200, 1800)
    ground = np.repeat(np.repeat(texture(0, (600, 900), 4), 2, 0), 2, 1)
    scene, mask = with_target(ground[::-1, :, ::-1], disk(70, (600, 700), shape), ground)

    def reduced(k):
        def mean(values):
            return values.reshape(shape[0] // k, k, shape[1] // k, k, -1).mean((1, 3))

        keywords = {"encoding": "linear", "pixels_per_degree": scale and scale / k}
        return score(mean(linear(scene)), mean(mask)[..., 0] > 0.5, **keywords)

    assert [reduced(2), reduced(3)] == pytest.approx([reduced(1)] * 2, abs=0.1)


def test_ignored_pixels_have_no_effect():
    scene, mask = with_target()
    card = disk(25, (30, 200)) | disk(3, (80, 110))
    with_card = np.where(card[..., None], (0.7, 0.3, 0.3), scene)
    assert score(with_card, mask) < score(scene, mask) - 1
    assert parts(with_card, mask, ignore=card) == parts(scene, mask, ignore=card)
    assert score(with_card, mask, ignore=card) == pytest.approx(score(scene, mask), abs=0.15)


def test_the_surround_is_what_the_target_is_compared_against():
    scene, mask = with_target()
    red = scene.copy()
    red[:, 190:] = (0.7, 0.3, 0.3)
    right = np.indices(SHAPE)[1] >= 190
    for surround in (2.0, disk(50)):
        assert parts(red, mask, surround=surround) == parts(scene, mask, surround=surround)
    assert parts(red, mask, surround=right)["colour_rarity"] < 0.05  # above 4 on the green


@pytest.mark.parametrize("scale", [16, 23])
def test_what_borders_the_surround_does_not_count(scale):
    scene, mask = with_target()
    for surround, kept in (
        (disk(45), disk(45)),
        (30 / scale, np.pad(np.ones((87, 87), bool), ((37, 36), (67, 86)))),
    ):
        framed = np.where(kept[..., None], scene, (1, 0, 1))
        seen = {"surround": surround, "pixels_per_degree": scale}
        assert parts(framed, mask, **seen) == pytest.approx(parts(scene, mask, **seen), abs=0.01)


@pytest.mark.parametrize("value", [0.0, 0.5, 1000.0])
def test_constant_scene(value):
    found = parts(np.full((32, 32), value), disk(5, (16, 16), (32, 32)), encoding="linear")
    assert [found[part] for part in target.PARTS[:4]] == pytest.approx([0, 0, 0, 0.5], abs=1e-3)


@pytest.mark.parametrize("shape", [(1, 2), (2, 64), (4, 4), (63, 63), (1500, 11)])
@pytest.mark.parametrize("ground", [0.0, 0.3])
def test_one_pixel_target_in_an_odd_scene(shape, ground):
    mask = np.zeros(shape, bool)
    mask[0, -1] = True
    result = target.distinctness(np.where(mask, 1, ground), mask)
    assert result.score > score(np.full(shape, 0.3), mask)
    assert np.isfinite([*result.parts.values(), result.score]).all()
    assert result.plot().axes


@pytest.mark.parametrize("measure", [target.distinctness, target.gabrat, target.empty_scene])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mask": np.zeros(SHAPE)}, "mask is empty"),
        ({"mask": np.ones(SHAPE)}, "mask is full"),
        ({"mask": disk().T}, "mask has size"),
        ({"mask": disk() * 1 + disk(5)}, "which label"),
        ({"ignore": disk(20)}, "whole target"),
        ({"ignore": ~disk()}, "surround is empty"),
        ({"surround": np.zeros(SHAPE)}, "surround is empty"),
        ({"surround": disk().T}, "surround has size"),
        ({"surround": -1}, "above 0"),
        ({"pixels_per_degree": 0}, "above 0"),
        ({"pixels_per_degree": np.nan}, "above 0"),
        ({"scene": np.where(disk(1, (3, 7)), np.nan, 0.5)}, "row 3, column 7"),
        ({"scene": np.zeros((*SHAPE, 4))}, "alpha"),
    ],
)
def test_every_measure_names_bad_input(measure, change, message):
    with pytest.raises(ValueError, match=message):
        measure(**{"scene": texture(), "mask": disk(), **change})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"scene": 255 * texture()}, "divide by the value of white"),
        ({"scene": texture() - 0.6}, "cannot be negative"),
        ({"encoding": "lab"}, "'srgb' or 'linear'"),
        ({"pixels_per_degree": 1e-300}, "limit"),
        ({"pixels_per_degree": 1e300}, "under half a degree"),
    ],
)
def test_values_that_are_not_light_and_scales_that_are_not_vision(change, message):
    with pytest.raises(ValueError, match=message):
        target.distinctness(**{"scene": texture(), "mask": disk(), **change})


def test_threads_and_simd_levels_agree(python):
    scene, mask = with_target()
    assert parts(scene, mask, threads=1) == parts(scene, mask, threads=3)
    code = """
from target_scenes import *; from striate import target
print(target.distinctness(*with_target()).score, target.gabrat(*with_target()))"""
    expected = pytest.approx([score(scene, mask), target.gabrat(scene, mask)], abs=1e-3)
    for level in ("baseline", "avx2"):
        assert list(map(float, python(code, STRIATE_SIMD=level).split())) == expected


def test_result_explains_its_score_and_pickles():
    result = pickle.loads(pickle.dumps(target.distinctness(*with_target())))
    offset = target.DistinctnessModel.default().offset
    assert sum(result.contributions.values()) + offset == pytest.approx(result.score)
    maps = result.close_up
    assert maps.rarity[maps.roles == 1].mean() == pytest.approx(result.parts["colour_rarity"], 0.02)


def test_refitting_recovers_weights_and_keeps_their_signs(rng):
    values = rng.normal(size=(1500, 5))
    rows = [dict(zip(target.PARTS, row, strict=True)) for row in values]
    times = np.exp(-(values @ [1, 0.5, -0.8, 0.6, 0]) + rng.normal(0, 0.3, 1500))
    weights = np.array(list(target.fit_distinctness(rows, times).weights.values()))
    assert weights / weights[0] == pytest.approx([1, 0.5, -0.8, 0, 0], abs=0.06)
    with pytest.raises(ValueError, match="10 or more"):
        target.fit_distinctness(rows[:5], times[:5])


def test_a_part_that_never_varies_keeps_its_default_weight(rng):
    rows = [dict.fromkeys(target.PARTS, 1.0) | {"colour_rarity": v} for v in rng.random(30)]
    model = target.fit_distinctness(rows, [-row["colour_rarity"] for row in rows])
    default = target.DistinctnessModel.default()
    assert model.weights["size"] == pytest.approx(default.weights["size"], abs=0.01)


def test_saved_models_open(tmp_path):
    model = target.DistinctnessModel.load(Path(__file__).parent / "data/distinctness_model_v1.npz")
    assert model.score(dict.fromkeys(target.PARTS, 2.0)) == 0.25 + 1 + 2 - 3 - 4 + 5
    model.save(tmp_path / "model.npz")
    assert target.DistinctnessModel.load(tmp_path / "model.npz") == model
    assert len(model.plot().axes[0].patches) == 5


def test_agreement_with_people(data, rng):
    """A guard on a fifth of the study; tools/score_distinctness.py gives the full figures."""
    import butterfly_scenes as study

    folder = data / "butterflies"
    cells = study.cells(folder)
    kept = sorted({cell["target"] for cell in cells})[::5]
    cells = [cell for cell in cells if cell["target"] in kept]
    scores = [score(*study.stimulus(folder, cell, rng)[:2]) for cell in cells]
    overall, within = study.correlations(scores, cells)
    assert overall > 0.80
    assert within > 0.63  # what colour distance alone reaches
