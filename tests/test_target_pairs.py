"""Functions of a scene and its empty scene, given a second photograph or two scales."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from striate import target
from target_scenes import disk, eight_bit, linear, texture, with_target

GROUND = texture(shape=(260, 340))
FRAME = np.s_[50:-50, 50:-50]
MASK = disk()
SCENE = with_target((0.55, 0.45, 0.3), ground=GROUND[FRAME])[0]


def second_shot(shift, stops=0.0, ground=GROUND):
    moved = np.dstack([ndimage.shift(plane, shift) for plane in ground.transpose(2, 0, 1)])
    light = linear(moved[FRAME].clip(0.05, 1)) * 2**stops
    return np.clip(1.055 * light ** (1 / 2.4) - 0.055, 0, 1)


def jpeg(image, rng):
    noisy = eight_bit(np.clip(image + rng.normal(0, 0.008, image.shape), 0, 1))
    Image.fromarray(noisy).save(file := io.BytesIO(), "JPEG", quality=90)
    return np.asarray(Image.open(file))


def overlap(found, mask=MASK):
    return (found & mask).sum() / (found | mask).sum()


@pytest.mark.parametrize(
    ("shift", "stops"),
    [((0, 1), 0), ((0.4, -0.3), 0), ((0, 0), 1 / 3), ((-31.3, 42.6), -1 / 3), ((3, 2.5), 1)],
)
def test_a_second_photograph_gives_the_same_target_and_vp(shift, stops, rng):
    empty = second_shot(shift, stops)
    for pair in (SCENE, empty), (jpeg(SCENE, rng), jpeg(empty, rng)):
        assert overlap(target.changed_mask(*pair)) > 0.85
        assert target.vp(*pair) == pytest.approx(target.vp(pair[0], GROUND[FRAME]), rel=0.05)


def test_a_large_target_does_not_sway_the_match(rng):
    mask = disk(50)
    scene = with_target(texture(1)[..., ::-1] + 0.2, mask, GROUND[FRAME])[0]
    pair = jpeg(scene, rng), jpeg(second_shot((2.5, -4), 1 / 3), rng)
    assert overlap(target.changed_mask(*pair), mask) > 0.9


def test_a_plain_wall_needs_no_shift(rng):
    wall = np.full_like(SCENE, 0.5)
    pair = jpeg(wall + 0.1 * MASK[..., None], rng), jpeg(1.1 * wall, rng)
    assert overlap(target.changed_mask(*pair)) > 0.85


def test_clipped_highlights_are_no_target():
    bright = np.clip(1.6 * GROUND, 0, 1)
    with pytest.raises(ValueError, match="no target stands out"):
        target.changed_mask(bright[FRAME], second_shot((0, 0), 1 / 3, bright))


@pytest.mark.parametrize("function", [target.changed_mask, target.vp, target.vp_subsets])
def test_without_a_compact_change_there_is_no_answer(function, rng):
    for pair in (SCENE, texture(5)), (jpeg(GROUND[FRAME], rng), jpeg(second_shot((2, 3.5)), rng)):
        with pytest.raises(ValueError, match="no target stands out"):
            function(*pair)


def test_a_target_that_the_second_photograph_cuts_off_is_refused():
    scene = with_target(mask=disk(14, (80, 25)), ground=GROUND[FRAME])[0]
    with pytest.raises(ValueError, match="reaches beyond"):
        target.changed_mask(scene, second_shot((0, -25)))


@pytest.mark.parametrize("function", [target.changed_mask, target.vp, target.vp_comparison])
@pytest.mark.parametrize("image", [eight_bit(SCENE), disk(2) * np.uint8(200)], ids=["full", "dot"])
def test_two_scales_are_refused(function, image):
    for other in image.astype(int), image.astype(np.float32), image.astype(np.uint16):
        for pair in (image, other), (other, image):
            with pytest.raises(ValueError, match="different scales"):
                function(*pair)


def test_two_types_on_one_scale_are_one_picture():
    image = eight_bit(SCENE)
    assert target.vp(image, image / 255) == pytest.approx(0, abs=1e-3)
    assert target.vp(image, image * np.uint16(257)) == pytest.approx(0, abs=1e-3)
