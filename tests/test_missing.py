"""Pixels that do not count: no-data, fills outside a mask, stuck pixels and blanked backgrounds."""

import numpy as np
import pytest
from scipy.ndimage import binary_erosion, gaussian_filter
from skimage import data

import striate
from striate._missing import fill_missing

BANK = striate.LogGaborBank((3, 8), 4)
Y, X = np.indices((160, 200))
KNOWN = (X + Y > 70) & (np.hypot(X - 150, Y - 60) > 15)
FAR = binary_erosion(KNOWN, iterations=24, border_value=1)
NOISE = np.random.default_rng(0).normal(size=X.shape)
RELIEF = (500 + 0.5 * X + 100 * gaussian_filter(NOISE, 1.5)).astype(np.float32)
FILLS = [np.nan, np.inf, -3.4e38, -9999, 0]


def holed(fill):
    return np.where(KNOWN, RELIEF, np.float32(fill))


def declared(fill=-9999):
    return np.ma.MaskedArray(holed(fill), ~KNOWN)


MAPS = {
    "energy": BANK.energy,
    "responses": BANK.responses,
    "iter_responses": lambda image: np.ma.stack([r for *_, r in BANK.iter_responses(image)]),
    "jet": lambda image: striate.jet(image, 2)[1:],
    "congruency": lambda image: striate.phase_congruency(image).edges,
}


@pytest.mark.parametrize("name", MAPS)
def test_declared_gaps_are_masked_and_make_no_edges(name):
    whole, found = MAPS[name](RELIEF), MAPS[name](declared())
    assert np.array_equal(found.mask, np.broadcast_to(~KNOWN, found.shape))
    assert np.abs(found.data - whole)[..., FAR].mean() < 0.03 * np.abs(whole[..., FAR]).mean()
    if name != "congruency":  # which finds a weak edge wherever a texture ends
        assert np.abs(found.data).max() < 1.2 * np.abs(whole).max()
    assert np.array_equal(MAPS[name](declared(np.nan)).data, found.data)


def test_labels_and_their_counts_leave_gaps_out():
    labels = striate.basic_image_features(declared(), 2)
    assert np.array_equal(labels.mask, ~KNOWN)
    assert np.array_equal(labels[FAR], striate.basic_image_features(RELIEF, 2)[FAR])
    counts = striate.bif.bif_columns(np.ma.stack([declared(), RELIEF]))
    assert counts.sum(axis=1).tolist() == [KNOWN.sum(), KNOWN.size]


@pytest.mark.parametrize("fill", FILLS)
def test_a_fill_outside_the_mask_changes_no_statistic(fill):
    whole = BANK.pooled_energy(RELIEF, None, mask=KNOWN)
    assert BANK.pooled_energy(holed(fill), None, mask=KNOWN) == pytest.approx(whole, rel=0.03)
    edges = [striate.phase_congruency(one, mask=KNOWN).edges for one in (RELIEF, holed(fill))]
    assert edges[1][FAR].mean() == pytest.approx(edges[0][FAR].mean(), rel=0.03)


@pytest.mark.parametrize("name", MAPS)
@pytest.mark.parametrize(("fill", "shown"), [(-9999, "-9999"), (-3.4e38, r"-3.4e\+38")])
def test_an_undeclared_code_is_named(name, fill, shown):
    with pytest.raises(ValueError, match=f"{shown}.*no-data"):
        MAPS[name](holed(fill))
    with pytest.raises(ValueError, match="no-data"):
        fill_missing(holed(fill), stuck=True)
    clipped = np.clip(20000 * NOISE, -32768, 32767).astype(np.int16)
    assert np.isfinite(MAPS[name](clipped)).all()


def test_a_real_background_is_still_seen():
    image = np.where(KNOWN, RELIEF, 2 * RELIEF)
    assert fill_missing(image, KNOWN)[1] is None


def test_each_image_of_a_batch_has_its_own_gaps():
    batch = np.ma.stack([declared(), RELIEF, declared()[::-1]])
    found = BANK.pooled_energy(batch, 80, statistic=("mean", "max"))
    edges = striate.phase_congruency(batch).edges
    for i, image in enumerate(batch):
        alone = BANK.pooled_energy(image, 80, statistic=("mean", "max"))
        assert np.array_equal(found[:, i], alone)
        assert np.array_equal(edges[i].data, np.asarray(striate.phase_congruency(image).edges))
    assert BANK.pooled_energy(declared(), None, sampled=True) == pytest.approx(
        BANK.pooled_energy(RELIEF, None, mask=KNOWN), rel=0.03
    )


def test_the_membrane_follows_a_ramp_and_keeps_type_and_offset():
    hole = np.hypot(X - 100, Y - 80) < 30
    for ramp in 1e9 + X * 1.0, np.dstack([X, Y, X + Y]).astype(np.uint16):
        hidden = hole if ramp.ndim == 2 else np.dstack([hole, hole & False, hole & False])
        filled, present = fill_missing(np.ma.MaskedArray(ramp, hidden))
        assert filled.dtype == ramp.dtype and np.array_equal(present, ~hole)
        assert np.array_equal(filled[~hole], ramp[~hole])
        assert np.abs(filled - ramp.astype(float)).max() < 3


def test_nan_that_counts_is_still_located():
    image = holed(np.nan)
    image[100, 7] = np.nan
    with pytest.raises(ValueError, match=r"NaN.*row 100, column 7"):
        BANK.pooled_energy(image, mask=KNOWN)


RADIUS = np.hypot(X - 130, Y - 100)
CELL = 100 + 40 * (RADIUS < 40) + 3 * NOISE
RIM = abs(RADIUS - 40) < 1


@pytest.mark.parametrize("value", [65535, -1e9, 3e38])
@pytest.mark.parametrize("place", [np.s_[5, 5], np.s_[0, 0], np.s_[20:22, 31:33]])
def test_a_stuck_pixel_hides_no_edge(value, place):
    stuck = CELL.astype(np.float32)
    stuck[place] = value
    want, got = (striate.phase_congruency(one).edges[RIM].mean() for one in (CELL, stuck))
    assert got == pytest.approx(want, rel=0.03)
    filled, present = fill_missing(stuck, stuck=True)
    assert np.array_equal(~present, stuck == np.float32(value))
    assert np.abs(filled - CELL).max() < 15


def test_real_spots_are_not_stuck():
    star = 3000 * np.exp(-((X - 30) ** 2 + (Y - 30) ** 2) / 2)
    for image in CELL + star, np.eye(1, X.size, 999).reshape(X.shape), data.hubble_deep_field():
        assert fill_missing(image, stuck=True)[1] is None


@pytest.mark.parametrize("blank", [0, 255])
@pytest.mark.parametrize("radius", [40, 60])
def test_a_blanked_background_is_not_taken_for_a_lack_of_noise(blank, radius):
    inside, core = np.less(RADIUS, radius), np.less(RADIUS, radius - 15)
    noisy = np.where(inside, 100, blank) + 10 * NOISE  # the same outline, with noise everywhere
    want = striate.phase_congruency(noisy).edges[core].mean()
    got = striate.phase_congruency(np.where(inside, noisy, blank)).edges[core].mean()
    assert 0.5 * want < got < 1.5 * want


def test_a_drawing_keeps_its_edges():
    for drawing in data.shepp_logan_phantom(), data.page() > 120, data.horse():
        edges = striate.phase_congruency(drawing).edges
        assert np.median(edges[:, 1:][drawing[:, 1:] != drawing[:, :-1]]) > 0.1


CHANNELWISE = {
    "energy": BANK.energy,
    "responses": BANK.responses,
    "pooled_energy": BANK.pooled_energy,
    "jet": lambda image, **axis: striate.jet(image, 1, **axis),
    "congruency": lambda image, **axis: striate.phase_congruency(image, **axis).edges,
    "labels": lambda image, **axis: striate.basic_image_features(image, 1, **axis),
    "columns": striate.bif.bif_columns,
}


@pytest.mark.parametrize("name", CHANNELWISE)
@pytest.mark.parametrize("shape", [(30, 40, 8), (30, 40, 3), (30, 3, 4)])
def test_channels_become_the_first_axis(name, shape, rng):
    bands, call = rng.random(shape), CHANNELWISE[name]
    each = [call(bands[..., i]) for i in range(shape[-1])]
    assert np.array_equal(call(bands, channel_axis=-1), each)
    assert np.array_equal(call(np.moveaxis(bands, -1, 0), channel_axis=0), each)
