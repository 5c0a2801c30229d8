"""The map, the placement map and the distance series, against the score that they repeat."""

import pickle

import numpy as np
import pytest
from scipy import ndimage

import butterfly_scenes
import gaze
from striate import target
from target_scenes import SHAPE, disk, eight_bit, linear, texture, with_target


def peak(values):
    return np.unravel_index(np.nanargmax(values), values.shape)


def wings():
    """An RGBA cut-out of odd size that no turn leaves the same."""
    y, x = np.ogrid[-15:16, -25:26]
    cutout = np.zeros((31, 51, 4))
    cutout[..., :3] = np.where((x > 8)[..., None], (0.5, 0.4, 0.2), texture(3, (31, 51)))
    cutout[..., 3] = np.hypot(x / 25.5, y / 15.5) < 1
    return cutout


def patchy():
    """Ground that shades from green to brown."""
    return texture() * (1 + np.linspace(0, 1, SHAPE[1])[:, None] * [0.5, -0.2, 0])


def test_the_map_is_the_score_of_a_disc():
    scene = patchy()
    for centre, gain in (((50, 60), 1.5), ((100, 170), 0.6)):
        scene += gain * ndimage.gaussian_filter(disk(18, centre) * 0.2, 5)[..., None] * [1, -0.5, 1]
    values = target.distinctness_map(scene, size=28)
    centres = [(y, x) for y in (25, 50, 100, 130) for x in (25, 60, 115, 170, 210)]
    scores = np.array([target.distinctness(scene, disk(14, at)).score for at in centres])
    mapped = np.array([values[at] for at in centres])
    assert np.corrcoef(scores, mapped)[0, 1] > 0.9
    assert np.median(abs(scores - mapped)) < 0.25


@pytest.mark.parametrize("kind", ["colour", "light", "grain"])
def test_the_peak_is_on_the_odd_one_out(kind):
    y, x = np.indices((300, 450))
    mask = disk(14, (200, 110), y.shape)
    ground = texture(shape=y.shape)
    scene = {
        "colour": np.where(mask[..., None], ground[..., [1, 0, 2]], ground),
        "light": ground[..., 1] + 0.25 * mask,
        "grain": 0.5 + 0.2 * np.sin(np.where(mask, y, x)),
    }[kind]
    values = target.distinctness_map(scene)
    assert (values.shape, values.dtype) == (y.shape, np.float32)
    assert mask[peak(values)]


def test_small_targets_are_sought_window_by_window():
    shape = (150, 700)
    spots = (40, 30), (100, 355), (75, 680)
    scene = with_target(
        mask=np.any([disk(4, at, shape) for at in spots], 0), ground=texture(0, shape)
    )
    found = target.distinct_places(scene[0], 3, size=8)
    assert np.abs(sorted(found.places.tolist()) - np.array(spots)[:, ::-1]).max() <= 3


def test_places_are_ranked_and_come_with_the_clutter():
    scene = with_target((0.45, 0.45, 0.3), disk(7, (120, 40)), with_target(mask=disk(7))[0])[0]
    found = pickle.loads(pickle.dumps(target.distinct_places(scene, 3)))
    assert np.abs(found.places[:2] - [(110, 80), (40, 120)]).max() <= 4
    assert found.scores[0] > found.scores[1] > found.scores[2]
    assert np.array_equal(found.map, target.distinctness_map(scene))
    clutter = target.distinctness(scene, disk(7)).parts["clutter"]
    assert found.clutter == pytest.approx(clutter, abs=0.05)
    assert found.plot().axes


def test_a_plain_scene_has_nothing_distinct():
    found = target.distinct_places(np.full((60, 90), 0.5))
    assert found.clutter < 1e-5
    assert np.ptp(found.map) < 1e-3
    assert found.map.max() < 0
    assert found.plot().axes


def test_what_is_ignored_or_missing_makes_no_peak():
    scene, mask = with_target(mask=disk(7))
    card = disk(25, (40, 190))
    with_card = np.where(card[..., None], (1, 0, 1), scene)
    values = target.distinctness_map(with_card, ignore=card)
    assert np.array_equal(np.isnan(values), card)
    assert mask[peak(values)]
    masked = np.ma.masked_invalid(np.where(card[..., None], np.nan, scene))
    np.testing.assert_allclose(target.distinctness_map(masked), values, atol=1e-4)
    assert mask[peak(target.distinctness_map(with_card, surround=disk(50)))]


def test_maps_do_not_depend_on_threads_or_exposure():
    scene = with_target()[0]
    values = target.distinctness_map(scene, threads=1)
    assert np.array_equal(target.distinctness_map(scene, threads=3), values)
    dim = target.distinctness_map(linear(scene) / 50, encoding="linear")
    np.testing.assert_allclose(dim, values, atol=0.02)


@pytest.mark.parametrize("shape", [(1, 1), (2, 64), (5, 5), (700, 9)])
def test_maps_of_odd_scenes(shape, rng):
    assert np.isfinite(target.distinctness_map(rng.random(shape))).all()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"size": 0}, "another size"),
        ({"size": 200}, "another size"),
        ({"size": []}, "one or more widths"),
        ({"size": np.nan}, "one or more widths"),
        ({"surround": 2.0}, "must be a mask"),
        ({"size": 60, "surround": disk(9)}, "fits nowhere"),
        ({"scene": np.zeros((1000, 1000)), "size": 1}, "the limit is"),
    ],
)
def test_the_map_names_bad_input(keywords, message):
    with pytest.raises(ValueError, match=message):
        target.distinctness_map(**{"scene": texture(), **keywords})


def pasted_score(ground, cutout, x, y, **keywords):
    height, width = cutout.shape[:2]
    top, left = round(y - (height - 1) / 2), round(x - (width - 1) / 2)
    scene, mask = ground.copy(), np.zeros(ground.shape[:2], bool)
    mask[top : top + height, left : left + width] = cutout[..., 3] > 0
    scene[mask] = cutout[cutout[..., 3] > 0, :3]
    return target.distinctness(scene, mask, **keywords).score


@pytest.mark.parametrize(("turns", "fixation"), [(1, None), (4, (20, 30))])
def test_a_placement_is_the_mean_score_of_the_pasted_cutout(turns, fixation):
    ground, cutout = patchy(), wings()
    placed = target.placement_map(ground, cutout, places=6, turns=turns, fixation=fixation)
    turned = [np.rot90(cutout, k) for k in range(turns)]
    expected = [
        [
            np.mean([pasted_score(ground, one, x, y, fixation=fixation) for one in turned])
            for x in placed.x
        ]
        for y in placed.y
    ]
    np.testing.assert_allclose(placed.scores, expected, atol=0.12)
    assert np.ptp(expected) > 0.2


def test_every_form_of_a_cutout_is_the_same_cutout():
    ground, cutout = eight_bit(patchy()), eight_bit(wings())

    def scores(*arguments, **keywords):
        return target.placement_map(*arguments, places=6, turns=2, **keywords).scores

    expected = scores(ground, cutout)
    light = np.dstack([7 * linear(cutout[..., :3] / 255), cutout[..., 3] / 255])
    for same in (
        scores(ground, cutout / 255),
        scores(ground, cutout[..., :3], cutout[..., 3] > 0),
        scores(ground, np.pad(cutout, ((0, 30), (9, 0), (0, 0)))),
        scores(7 * linear(ground / 255), light, encoding="linear"),
    ):
        np.testing.assert_allclose(same, expected, atol=0.01)
    doubled = cutout.repeat(2, 0).repeat(2, 1)
    np.testing.assert_allclose(scores(ground, doubled, scale=0.5), expected, atol=0.1)


def test_hiding_places_avoid_what_is_ignored():
    left = np.indices(SHAPE)[1] < 80
    green = np.dstack([texture(3, (20, 20)), np.ones((20, 20))])
    placed = target.placement_map(patchy(), green, places=60, ignore=left)
    assert placed.scores.size >= 60
    assert np.isnan(placed.scores[:, placed.x < 80]).all()
    assert 80 < placed.best_hiding_place[0] < 130 < 180 < placed.worst_hiding_place[0]
    assert placed.plot().axes


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"cutout": wings()[..., :3]}, "alpha"),
        ({"cutout": wings() * [1, 1, 1, 0]}, "transparent"),
        ({"cutout": wings() * [1, 1, 1, 255]}, "opacity"),
        ({"scale": 4}, "does not fit"),
        ({"scale": 0}, "scale"),
        ({"turns": 0}, "turns"),
        ({"places": 0}, "places"),
        ({"cutout": eight_bit(wings()), "encoding": "linear"}, "different units"),
    ],
)
def test_the_placement_map_names_bad_input(keywords, message):
    with pytest.raises(ValueError, match=message):
        target.placement_map(**{"background": texture(), "cutout": wings(), **keywords})


def test_a_distance_series_is_the_score_at_each_scale():
    scene, mask = with_target()
    seen = {"pixels_per_degree": 20, "surround": 2}
    series = target.distance_series(scene, mask, [5, 20], seen_from=5, **seen)
    far = target.distinctness(scene, mask, pixels_per_degree=80, surround=0.5)
    assert series.scores.tolist() == [target.distinctness(scene, mask, **seen).score, far.score]
    assert (
        series.rows[1]
        == {"distance": 20, "pixels_per_degree": 80, "distinctness": far.score} | far.parts
    )
    changed = {part for part, values in series.parts.items() if np.ptp(values) > 0}
    assert changed == {"size", "acuity"}
    assert series.plot().axes
    with pytest.raises(ValueError, match="above 0"):
        target.distance_series(scene, mask, [1, 0])


def test_the_map_predicts_gaze(data):
    """A guard on a tenth of the photographs; bench/saliency.py gives the full figure."""
    names = list(gaze.fixations(data / "gaze"))[::10]
    areas = gaze.shuffled_areas(lambda one: [target.distinctness_map(one)], data / "gaze", names)
    assert areas.mean() > 0.73


def test_the_map_finds_easy_butterflies(data, rng):
    cells = butterfly_scenes.easiest_sixth(data / "butterflies")[::20]
    scenes = (butterfly_scenes.stimulus(data / "butterflies", cell, rng) for cell in cells)
    assert np.mean([mask[peak(target.distinctness_map(scene))] for scene, mask, _ in scenes]) > 0.6
