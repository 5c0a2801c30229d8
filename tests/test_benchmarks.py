"""The benchmarks cover every public function, and their peers do the same jobs."""

import inspect

import numpy as np
import pytest

import pattern_peers
import peers
import scene_peers
import striate
import texton_peers
from cases import CASES
from cases.registry import grey
from cases.targets import scene_and_mask
from striate import gtt, rgff, target


def public_functions():
    for name in striate.__all__:
        found = getattr(striate, name)
        if inspect.ismodule(found):
            own = [key for key, value in vars(found).items() if inspect.getmodule(value) is found]
            keys = set(getattr(found, "__all__", own)) - set(striate.__all__)
            members = {key: getattr(found, key) for key in keys}
            yield from (f"{name}.{key}" for key in members if inspect.isroutine(members[key]))
        elif inspect.isclass(found):
            yield from (f"{name}.{key}" for key, _ in inspect.getmembers(found, inspect.isfunction))
        else:
            yield name


def test_every_public_function_is_timed():
    public = {name for name in public_functions() if "._" not in name}
    assert {"jet", "LogGaborBank.energy", "bif.bif_columns", "io.read_table"} < public
    assert public - {case.name for case in CASES} == set()


def test_the_bank_s_peers_give_its_results():
    image, bank = grey((48, 64)), striate.LogGaborBank(boundary="periodic")
    found = peers.pyfftw_responses(image.shape)(image)
    np.testing.assert_allclose(found, bank.responses(image).reshape(found.shape), atol=1e-5)
    np.testing.assert_allclose(peers.numpy_transfer((31, 45)), bank.transfer((31, 45)), atol=1e-4)


def test_the_patterns_peer_separates_two_patches_of_stripes():
    y, x = np.mgrid[:96, :96]
    sources = [
        np.cos(u * x + v * y) * np.exp(-((np.hypot(x - c, y - c) / 18) ** 2))
        for u, v, c in [(1, 0, 35), (0, 0.5, 60)]
    ]
    image = np.float32(sum(sources))
    for patterns in pattern_peers.decompose(image.shape)(image)[0], rgff.decompose(image).patterns:
        for source in sources:
            assert max(np.corrcoef(source.ravel(), one.ravel())[0, 1] for one in patterns) > 0.9


def test_the_targets_peers_give_like_results():
    scene, mask = scene_and_mask(251, 257)
    rarity, _, clutter, *_ = scene_peers.distinctness(mask.shape)(scene, mask)
    parts = target.distinctness(scene, mask).parts
    assert rarity == pytest.approx(parts["colour_rarity"], rel=0.1)
    assert clutter == pytest.approx(parts["clutter"], rel=0.1)
    empty = scene_peers.clone(scene, mask)
    assert np.abs(empty[mask].mean(axis=0) - scene[~mask].mean(axis=0)).max() < 30
    assert np.array_equal(scene_peers.changed_mask(scene, empty), target.changed_mask(scene, empty))


@pytest.mark.parametrize("norm", ["variance", "range", "total-variation"])
def test_the_icons_peers_give_the_same_icons(norm):
    jets = striate.jet(grey((40, 40)), 1.5, 4)[:, 20, 18:21].T
    icons = gtt.patch_icons(jets, 1.5, norm).reshape(3, -1)
    assert np.abs(texton_peers.icon_solver(1.5, norm)(jets) - icons).mean() < 0.02 * icons.std()
