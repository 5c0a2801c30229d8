"""`empty_scene`, and finding a target from its empty scene."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import butterfly_scenes
from striate import target
from striate.target._pairs import make_pair
from target_scenes import SHAPE, disk, eight_bit, texture, with_target


def viewed_pair(*pictures, **keywords):
    return make_pair(*pictures, **keywords).viewed(None)


def roughness(image, mask):
    return ndimage.laplace(image[..., 1])[mask].std()


@pytest.mark.parametrize(
    "mask",
    [
        disk(),
        disk(14, (16, 16)),
        disk(20, (0, 0)),
        disk(70),
        disk(9, (20, 20)) | disk(9, (140, 220)),
    ],
    ids=["middle", "near the border", "corner", "large", "two"],
)
def test_fill_has_the_background_s_colour_and_texture(mask):
    scene, _ = with_target(mask=mask)
    empty = target.empty_scene(scene, mask)
    assert np.array_equal(empty[~mask], scene[~mask])
    assert empty[mask].mean(0) == pytest.approx(scene[~mask].mean(0), abs=0.04)
    assert 0.75 < empty[mask, 1].std() / scene[~mask, 1].std() < 1.25
    inner = ndimage.binary_erosion(mask, iterations=2)
    assert 0.75 < roughness(empty, inner) / roughness(texture(), inner) < 1.5


def test_shading_and_stripes_are_continued():
    y, x = np.indices(SHAPE)
    ground = 0.002 * x + 0.001 * y + 0.1 * np.sin(0.5 * x + 0.3 * y)
    assert target.empty_scene(np.where(disk(), 5, ground), disk()) == pytest.approx(
        ground, abs=0.02
    )


def test_nothing_comes_from_the_target_or_what_is_ignored():
    ruler = np.indices(SHAPE)[0] < 64
    first = target.empty_scene(with_target()[0], disk(), ignore=ruler)
    other = np.where((ruler | disk())[..., None], 1, texture())
    second = target.empty_scene(other, disk(), ignore=ruler)
    assert first[disk()] == pytest.approx(second[disk()], abs=1e-5)


def test_clones_come_from_the_surround():
    far = np.indices(SHAPE)[1] > 180
    scene = np.where(far[..., None], texture(), texture().mean((0, 1)))
    assert target.empty_scene(scene, disk())[disk(), 1].std() < 1e-6
    assert target.empty_scene(scene, disk(), surround=far)[disk(), 1].std() > 0.05


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32, np.float64])
def test_types_are_kept_and_threads_do_not_matter(dtype):
    scene = eight_bit(with_target()[0]).astype(dtype)[::-1]
    scene.flags.writeable = False
    empty = target.empty_scene(scene, disk()[::-1], threads=1)
    assert empty.dtype == dtype
    assert np.abs(empty - target.empty_scene(np.array(scene, float), disk()[::-1])).max() < 0.51
    assert np.array_equal(empty, target.empty_scene(scene, disk()[::-1], threads=3))


@pytest.mark.parametrize("shape", [(1, 2), (2, 64), (4, 4), (40, 40)])
def test_one_background_pixel_is_enough(shape):
    mask = np.ones(shape, bool)
    mask[0, 0] = False
    empty = target.empty_scene(np.where(mask, 1e9, 1e9 + 1), mask, surround=~mask)
    assert empty - 1e9 == pytest.approx(1)


def test_changed_mask_sees_through_jpeg_noise():
    def saved(image, quality):
        file = io.BytesIO()
        Image.fromarray(eight_bit(image)).save(file, "JPEG", quality=quality)
        return np.asarray(Image.open(file))

    scene, mask = with_target()
    assert np.array_equal(target.changed_mask(eight_bit(scene), texture()), mask)
    found = target.changed_mask(saved(scene, 85), saved(texture(), 92))
    assert (found & mask).sum() / (found | mask).sum() > 0.8
    for other in (scene, texture(1)):
        with pytest.raises(ValueError, match="no target stands out"):
            target.changed_mask(texture(2) if other is not scene else scene, other)


@pytest.mark.parametrize("seed", range(12))
def test_changed_mask_tidies_as_scipy_does(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.integers(5, 90, 2))
    smooth = ndimage.gaussian_filter(rng.random(shape), seed % 3 * 0.8)
    changed = smooth > np.quantile(smooth, 0.6 + 0.03 * seed)
    closed = ndimage.binary_closing(np.pad(changed, 2), iterations=2)[2:-2, 2:-2]
    labels, _ = ndimage.label(ndimage.binary_fill_holes(closed))
    areas = np.bincount(labels.ravel())
    areas[0] = 0
    expected = (areas > areas.max() / 20)[labels]
    empty = rng.random((*shape, 3))
    scene = empty + changed[..., None] * np.eye(3)[seed % 3]
    for gain, offset in (1, 0), (1e-60, 0), (1, 1e6):
        pair = (gain * image + offset for image in (scene, empty))
        assert np.array_equal(target.changed_mask(*pair), expected)
    bytes_ = [np.uint8(120 * image) for image in (scene, empty)]
    for view in np.asarray, np.asfortranarray, np.float32, np.uint16:
        assert np.array_equal(target.changed_mask(*map(view, bytes_)), expected)
    ruler = rng.random(shape) < 0.2
    marked = np.where((ruler & ~changed)[..., None], 255, bytes_[0])
    assert np.array_equal(target.changed_mask(marked, bytes_[1], ignore=ruler & ~changed), expected)
    grey = empty[..., 0]
    assert np.array_equal(
        target.changed_mask(np.dstack([grey, grey + changed, grey]), grey), expected
    )


def test_viewed_pair_blanks_crops_and_resamples():
    scene, empty = with_target((0.9, 0.9, 0.9))[0][..., 1], texture()[..., 1]
    card = disk(10, (20, 20))
    first, second, blank = viewed_pair(np.where(card, 1, scene), empty, ignore=card)
    assert first[~card] == pytest.approx(scene[~card], abs=1e-6)
    rim = ndimage.binary_dilation(card) & ~ndimage.binary_erosion(card)
    assert np.abs(ndimage.laplace(first)[rim]).mean() < np.abs(ndimage.laplace(empty)[rim]).mean()
    assert np.array_equal(first[card], second[card])
    assert np.array_equal(blank, card)
    halved, *_ = viewed_pair(scene, empty, pixels_per_degree=64)
    assert halved == pytest.approx(scene.reshape(80, 2, 120, 2).mean((1, 3)), abs=1e-6)
    near, *_ = viewed_pair(scene, empty, pixels_per_degree=32, surround=0.5)
    assert near == pytest.approx(scene[67 - 16 : 94 + 16, 97 - 16 : 124 + 16], abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_filling_a_place_without_a_target_changes_far_less_than_a_target_does(seed):
    ground, mask = texture(seed), disk()
    scene, _ = with_target((0.8, 0.8, 0.6), ground=ground)
    real = target.vp(scene, target.empty_scene(scene, mask))
    filled = target.empty_scene(ground, mask)
    blurred = np.where(mask[..., None], ndimage.gaussian_filter(ground, (8, 8, 0)), ground)
    assert target.vp(ground, filled) < min(real / 2, target.vp(ground, blurred))
    assert real == pytest.approx(target.vp(scene, ground), rel=0.15)

    def oddness(image):
        return target.distinctness(image, mask, pixels_per_degree=16).parts["pattern_difference"]

    assert oddness(filled) < oddness(blurred) / 2


def test_on_photographs_a_fill_scores_under_half_of_a_butterfly(data, rng):
    folder, real, filled = data / "butterflies", [], []
    for cell in butterfly_scenes.cells(folder)[::40]:
        scene, mask, empty = butterfly_scenes.close_up(butterfly_scenes.stimulus(folder, cell, rng))
        real.append(target.vp(scene, target.empty_scene(scene, mask)))
        filled.append(target.vp(empty, target.empty_scene(empty, mask)))
    assert np.median(filled) < np.median(real) / 2
