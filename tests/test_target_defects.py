"""Every target measure on missing pixels, stuck pixels, inverted masks and odd ranges."""

import numpy as np
import pytest

from striate import target
from target_scenes import SHAPE, disk, eight_bit, linear, texture, with_target

SCENE, MASK = with_target(texture(1) * (1.25, 0.95, 1.1))
EMPTY = texture()
PATCH = np.indices(SHAPE).sum(axis=0) < 70


def every_measure(scene, empty, encoding=None, **seen):
    return [
        target.distinctness(scene, MASK, encoding=encoding, **seen).score,
        target.gabrat(scene, MASK, **seen),
        target.vp(scene, empty, **seen),
        np.asarray(target.empty_scene(scene, MASK, **seen)[MASK], float).mean(),
    ]


def patched(value):
    return [np.where(PATCH[..., None], value, one).astype(np.float32) for one in (SCENE, EMPTY)]


@pytest.mark.parametrize("value", [np.nan, -np.inf, -9999, -3.4e38, 9.97e36])
def test_missing_pixels_are_left_out(value):
    expected = pytest.approx(every_measure(SCENE, EMPTY, ignore=PATCH), rel=0.01)
    hidden = np.dstack([PATCH] * 3)
    declared = [np.ma.MaskedArray(one, hidden) for one in patched(value)]
    assert every_measure(*declared) == expected
    assert every_measure(*patched(value), ignore=PATCH) == expected
    assert np.array_equal(target.changed_mask(*declared), target.changed_mask(SCENE, EMPTY))


@pytest.mark.parametrize("value", [np.nan, -9999, 9.97e36])
@pytest.mark.parametrize("surround", [disk(50), 3.0], ids=["mask", "degrees"])
def test_what_lies_outside_the_surround_need_not_be_a_number(value, surround):
    expected = pytest.approx(every_measure(SCENE, EMPTY, surround=surround), rel=0.01)
    assert every_measure(*patched(value), surround=surround) == expected


@pytest.mark.parametrize(("value", "message"), [(np.nan, "row 0, column 0"), (9.97e36, "fill")])
def test_undeclared_gaps_in_the_surround_are_named(value, message):
    scene, empty = patched(value)
    for function, second in (target.distinctness, MASK), (target.gabrat, MASK), (target.vp, empty):
        with pytest.raises(ValueError, match=message):
            function(scene, second)


def test_an_empty_scene_keeps_its_gaps():
    scene = np.ma.masked_invalid(patched(np.nan)[0])
    empty = target.empty_scene(scene, MASK)
    assert np.array_equal(empty.mask, scene.mask)
    assert np.array_equal(empty.data[~MASK], scene.data[~MASK], equal_nan=True)
    assert empty[MASK].mean() == pytest.approx(EMPTY.mean(), abs=0.03)


def test_ignored_pixels_make_no_edge():
    ramp = np.broadcast_to(np.linspace(0.2, 0.9, SHAPE[1]), SHAPE)
    scene, cards = ramp + 0.1 * MASK, disk(15, (40, 30)) | disk(15, (120, 205))
    plain, ignoring = (target.distinctness(scene, MASK, ignore=one) for one in (None, cards))
    assert ignoring.parts["clutter"] == pytest.approx(plain.parts["clutter"], abs=0.01)
    assert target.vp(scene, ramp, ignore=cards) == pytest.approx(target.vp(scene, ramp), rel=0.05)


@pytest.mark.parametrize("place", [(0, 0), (78, 108), (80, 125)], ids=["far", "target", "outline"])
@pytest.mark.parametrize(
    ("convert", "value", "encoding"),
    [
        (eight_bit, 255, "srgb"),
        (eight_bit, (0, 0, 255), "srgb"),
        (lambda one: np.uint16(1000 * linear(one)), 65535, "linear"),
        (linear, 1e30, "linear"),
    ],
    ids=["white", "blue", "sensor", "wild"],
)
def test_one_stuck_pixel_changes_no_score(place, convert, value, encoding):
    clean = convert(SCENE), convert(EMPTY)
    scene, empty = (one.copy() for one in clean)
    scene[place] = value
    if place == (0, 0):
        empty[place] = value
    expected = pytest.approx(every_measure(*clean, encoding), rel=0.02)
    assert every_measure(scene, empty, encoding) == expected
    assert (target.changed_mask(scene, empty) ^ target.changed_mask(*clean)).sum() <= 2


def test_a_point_target_is_not_taken_for_a_stuck_pixel():
    point = disk(1)
    scene = with_target((1, 0, 1), point)[0]
    assert target.distinctness(scene, point).score > target.distinctness(EMPTY, point).score + 1
    assert np.array_equal(target.changed_mask(scene, EMPTY), point)


@pytest.mark.parametrize("measure", [target.distinctness, target.gabrat, target.empty_scene])
def test_an_inverted_mask_is_questioned(measure):
    for keywords in {}, {"surround": disk(50)}:
        with pytest.raises(ValueError, match=r"inverted.*~mask"):
            measure(SCENE, ~MASK, **keywords)
    assert measure(SCENE, ~MASK, surround=MASK) is not None


def test_twelve_bits_in_sixteen_need_their_white():
    counts = np.uint16(np.rint(4095 * SCENE))
    with pytest.raises(ValueError, match="white=4095"):
        target.distinctness(counts, MASK)
    expected = pytest.approx(target.distinctness(SCENE, MASK).score, abs=0.01)
    assert target.distinctness(counts, MASK, white=4095).score == expected
