"""`distinctness` against float64 formulas, what it must ignore, and people."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from oracles.distinctness import direct_parts
from striate import target
from target_scenes import SHAPE, disk, eight_bit, linear, texture, with_target


def parts(*arguments, **keywords):
    return target.distinctness(*arguments, **keywords).parts


def score(*arguments, **keywords):
    return target.distinctness(*arguments, **keywords).score


@pytest.mark.parametrize("tint", [(1, 1, 1), (1.3, 0.8, 1.2), (1.8, 0.7, 1.2)])
def test_parts_match_their_formulas(tint):
    mask = disk(14.1)
    scene = with_target(np.clip(texture(1, blur=0.8) * tint, 0, 1), mask)[0]
    found = parts(scene, mask, pixels_per_degree=100)
    exact = direct_parts(linear(scene), mask, 100)
    # The palette merges colours, and the patches lie on a coarser lattice than the oracle's.
    sampled = {"colour_rarity": 0.04, "pattern_difference": 0.06, "look_alikes": 0.06}
    sampled |= {"busyness": 0.01, "outline_disruption": 0.005, "acuity": 0.005}
    assert found == {p: pytest.approx(exact[p], abs=sampled.get(p, 1e-3)) for p in target.PARTS}


def test_a_search_is_quicker_from_nearby_and_sideways():
    scene, mask = with_target()
    starts = (110, 80), (180, 80), (110, 150), (239, 159)
    assert np.all(np.diff([score(scene, mask, fixation=start) for start in starts]) < 0)
    assert parts(scene, mask, fixation="centre") == parts(scene, mask, fixation=(119.5, 79.5))
    free = parts(scene, mask)
    near = np.log((1 + 70**2 / (100 * mask.sum() / np.pi)) / 2)
    assert free["eccentricity"] == 0
    assert parts(scene, mask, fixation=(180, 80)) == pytest.approx(free | {"eccentricity": near})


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


def test_a_grey_card_takes_out_a_colour_cast():
    scene, mask = with_target((0.3, 0.45, 0.4))
    card = disk(20, (30, 200))
    light = np.where(card[..., None], 0.18, linear(scene))
    warm = light * [1.8, 1, 0.3]
    plain = score(light, mask, encoding="linear", ignore=card)
    assert abs(score(warm, mask, encoding="linear", ignore=card) - plain) > 0.3
    assert score(warm, mask, encoding="linear", standard=card) == pytest.approx(plain, abs=1e-3)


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
        ({"pixels_per_degree": 1e-300}, "limits are"),
        ({"pixels_per_degree": 1e300}, "limits are"),
        ({"fixation": "middle"}, "'centre' or a point"),
        ({"fixation": (1, 2, 3)}, "'centre' or a point"),
        ({"fixation": (80, 200)}, "outside the scene"),
        ({"fixation": (np.nan, 0)}, "outside the scene"),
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
    assert maps.rarity[maps.roles == 1].min() > 3 > np.quantile(maps.rarity[maps.roles == 2], 0.99)


def rows_of(values):
    return [dict(zip(target.PARTS, row, strict=True)) for row in values]


def test_refitting_recovers_weights_and_keeps_their_signs(rng):
    values = rng.normal(size=(1500, 9))
    true = np.array([1, 0.5, -0.8, 0.6, 0, -0.4, 0, 0, -0.3])
    times = np.exp(-(values @ true) + rng.normal(0, 0.3, 1500))
    weights = np.array(list(target.fit_distinctness(rows_of(values), times).weights.values()))
    true[3] = 0  # a disrupted outline cannot help
    assert weights / weights[0] == pytest.approx(true, abs=0.06)
    with pytest.raises(ValueError, match="10 or more"):
        target.fit_distinctness(rows_of(values[:5]), times[:5])


def test_studies_share_weights_but_not_scales(rng):
    values = rng.normal(size=(1200, 9))
    second = np.arange(1200) >= 600
    values[second, 0] += 3  # easier targets, with slower and noisier observers
    times = np.exp(-values[:, 0] + values[:, 2] + np.where(second, 9, 0.3) * rng.random(1200))
    labels = np.where(second, "a", "b")
    alone = target.fit_distinctness(rows_of(values[~second]), times[~second])
    both = target.fit_distinctness(rows_of(values), times, studies=labels, fixed={"size": 0.1})
    assert both.typical == alone.typical
    assert both.weights == pytest.approx(alone.weights | {"size": 0.1}, abs=0.07)
    assert both.offset == pytest.approx(alone.offset, abs=0.03)


def test_a_part_that_never_varies_keeps_its_default_weight(rng):
    rows = [dict.fromkeys(target.PARTS, 1.0) | {"colour_rarity": v} for v in rng.random(30)]
    model = target.fit_distinctness(rows, [-row["colour_rarity"] for row in rows])
    default = target.DistinctnessModel.default()
    assert model.weights["size"] == pytest.approx(default.weights["size"], abs=0.01)


@pytest.mark.parametrize(("version", "count"), [(1, 5), (2, 9)])
def test_saved_models_open_whole(tmp_path, version, count):
    path = Path(__file__).parent / f"data/distinctness_model_v{version}.npz"
    model = target.DistinctnessModel.load(path)
    weights = [1, 2, -3, -4, 5, -6, 7, 8, -9][:count]
    assert list(model.weights.values()) == weights + [0] * (9 - count)
    assert model.score(dict.fromkeys(target.PARTS[:count], 2.0)) == 0.25 + sum(weights)
    result = target.distinctness(*with_target(), model=model)
    assert result.score == pytest.approx(
        0.25 + (np.array([*result.parts.values()]) - 1)[:count] @ weights
    )
    model.save(tmp_path / "model.npz")
    assert target.DistinctnessModel.load(tmp_path / "model.npz") == model
    assert len(model.plot().axes[0].patches) == 9


def test_parts_that_a_table_lacks_keep_their_default_weights(rng):
    rows = [dict(zip(target.PARTS, rng.normal(size=5), strict=False)) for _ in range(50)]
    model = target.fit_distinctness(rows, [-row["size"] for row in rows])
    default = target.DistinctnessModel.default()
    for part in target.PARTS[5:]:
        assert model.weights[part] == pytest.approx(default.weights[part], abs=0.01)
    with pytest.raises(ValueError, match="same parts"):
        target.fit_distinctness([*rows, {"size": 1}], range(51))
    with pytest.raises(ValueError, match="'color' is no part"):
        target.DistinctnessModel({"color": 1}, {}, 0)


def test_agreement_with_people(data, rng):
    """A guard on a fifth of the study; tools/fit_distinctness.py gives the full figures."""
    import butterfly_scenes as study

    folder = data / "butterflies"
    cells = study.cells(folder)
    kept = sorted({cell["target"] for cell in cells})[::5]
    cells = [cell for cell in cells if cell["target"] in kept]
    scores = [score(*study.stimulus(folder, cell, rng)[:2]) for cell in cells]
    overall, within = study.correlations(scores, cells)
    assert overall > 0.76
    assert within > 0.63  # what colour distance alone reaches


def test_agreement_with_single_searches(data):
    """A guard on a thirtieth of the study."""
    import triangle_scenes as study

    folder = data / "camoevo"
    trials = study.trials(folder)[::29]
    scores = [score(*study.stimulus(folder, trial), fixation="centre") for trial in trials]
    assert spearmanr(scores, [-float(trial["seconds"]) for trial in trials])[0] > 0.45
