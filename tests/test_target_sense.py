"""Cases that anyone gets right at a glance, on made-up grounds and on photographs."""

import numpy as np
import pytest
import skimage.data
from PIL import Image
from scipy import ndimage
from scipy.stats import spearmanr

import butterfly_scenes
from striate import target
from target_scenes import disk

SHAPE = (667, 1000)
SKY, BLACK, RED = (135, 190, 235), (0, 0, 0), (220, 20, 20)


def disc(row, column, radius=20):
    return disk(radius, (row, column), SHAPE)


def score(ground, mask, colours=None, **keywords):
    scene = ground if colours is None else np.where(mask[..., None], np.uint8(colours), ground)
    return target.distinctness(scene, mask, **keywords).score


def photograph(data, name):
    picture = Image.open(data / "butterflies/backgrounds" / name).convert("RGB")
    return np.asarray(picture.resize(SHAPE[::-1], Image.LANCZOS))


def tinted(grey, tint):
    """A photograph of scikit-image's, which played no part in the model's design, as a ground."""
    grey = np.pad(grey, ((0, 155), (0, 488)), "symmetric")
    return np.uint8(grey[..., None] * np.array(tint))


@pytest.fixture(scope="module", params=["bush1.jpg", "grass", "gravel"])
def foliage(request):
    if request.param.endswith(".jpg"):
        return photograph(request.getfixturevalue("data"), request.param)
    return tinted(getattr(skimage.data, request.param)(), (0.5, 0.7, 0.3))


def under_sky(ground):
    return np.where(np.arange(SHAPE[0])[:, None, None] < 333, np.uint8(SKY), ground)


@pytest.mark.parametrize("in_grey", [False, True])
def test_a_target_is_judged_against_the_ground_that_it_is_seen_on(foliage, in_grey):
    scene, high, low = under_sky(foliage), disc(160, 500), disc(500, 500)
    if in_grey:
        scene = np.asarray(Image.fromarray(scene).convert("L").convert("RGB"))
    assert score(scene, high, BLACK) > 2
    assert score(scene, high, scene[::-1]) > 2
    # In grey, the brightest leaves are as light as the sky.
    assert score(scene, low, scene[0, 0]) > (score(scene, low) + 1 if in_grey else 1)
    assert max(score(scene, place) for place in (high, low, disc(333, 500))) < 0


@pytest.mark.parametrize("yellow", [(255, 255, 0), (230, 255, 0), (204, 255, 0)])
def test_high_visibility_yellow_stands_out_of_yellowish_leaves(data, yellow):
    bush = photograph(data, "bush1.jpg")
    assert min(score(bush, disc(*at), yellow) for at in ((333, 500), (200, 250), (500, 800))) > 1


def test_one_distant_twin_costs_little_and_a_crowd_more(foliage):
    own = disc(200, 250)
    crowd = np.any([disc(80 + 173 * i % 520, 420 + 45 * i) for i in range(12)], axis=0)
    alone, paired, crowded = (
        score(np.where(others[..., None], np.uint8(RED), foliage), own, RED)
        for others in (own, disc(520, 850), crowd)
    )
    assert alone > 1
    assert 0 < alone - paired < 1.5
    assert crowded < paired - 0.5


@pytest.mark.parametrize("odd", [RED, BLACK])
def test_one_of_many_on_a_plain_ground_is_harder_than_the_odd_one_out(odd):
    own = disc(300, 500)
    others = np.any([disc(y, x) for y in range(60, 667, 160) for x in range(100, 999, 160)], axis=0)
    plain = np.full((*SHAPE, 3), 128, np.uint8)
    among = [np.where(others[..., None], np.uint8(c), plain) for c in (odd, (250, 250, 250))]
    assert score(among[0], own, odd) < score(among[1], own, odd) - 2


def test_untouched_background_is_not_distinct_for_being_large(data):
    names = sorted(path.name for path in (data / "butterflies/backgrounds").glob("*.jpg"))
    scores = [score(photograph(data, name), disc(333, 500, 150)) for name in names]
    assert np.count_nonzero(np.greater(scores, 0)) <= 1


def test_nothing_gets_easier_with_distance(foliage):
    for scene, fixation in ((np.full_like(foliage, SKY), None), (foliage, "centre")):
        mask = disc(160, 300)
        scene = np.where(mask[..., None], np.uint8(BLACK), scene)
        series = target.distance_series(scene, mask, [1, 16, 19, 20, 200], fixation=fixation)
        assert np.all(np.diff(series.scores) < 0)
        assert series.scores[-1] < -2


def test_a_fine_pattern_blends_in_sooner_than_a_plain_colour():
    mask, ground = disc(300, 400, 30), np.full(SHAPE, 0.2)
    stripes = 0.2 + 0.19 * np.sign(np.sin(np.arange(SHAPE[1]) * np.pi / 4 + 0.3))
    striped, plain = (
        target.distance_series(
            np.where(mask, paint, ground), mask, [1, 8], encoding="linear"
        ).scores
        for paint in (stripes, 0.39)
    )
    assert striped[0] > 2
    assert striped[0] - striped[1] > plain[0] - plain[1] + 1


def test_a_butterfly_scores_higher_where_it_is_exposed(data):
    folder = data / "butterflies"
    ground = photograph(data, "bush1.jpg")
    cell = next(one for one in butterfly_scenes.cells(folder) if "Eurema" in one["species"])
    cutout = np.asarray(butterfly_scenes.cutout(folder / "targets" / cell["target"]))
    placed = target.placement_map(ground, cutout, places=84)
    # A yellow butterfly is exposed where the leaves behind it are dark.
    behind = ndimage.uniform_filter(ground.mean(axis=2), 80)
    darkness = -behind[np.ix_(np.rint(placed.y).astype(int), np.rint(placed.x).astype(int))]
    assert spearmanr(placed.scores.ravel(), darkness.ravel())[0] > 0.6
    assert np.ptp(placed.scores) > 0.5
