"""2-D icons, against general solvers, and the mosaic that is made of them."""

import numpy as np
import pytest
import scipy.sparse as sparse
from scipy.linalg import null_space
from scipy.ndimage import gaussian_filter
from scipy.optimize import linprog, minimize

from striate import gtt, io, jet
from striate.cli import main
from striate.jets import derivative_orders


def scaling(sigma, order=4):
    return np.array([sigma ** (i + j) for i, j in derivative_orders(order)])


def measurement(sigma, order):
    """The matrix from a flattened icon to its scaled jet."""
    radius = int(np.ceil(4 * sigma))
    side = 2 * radius + 1
    impulses = np.eye(side * side).reshape(-1, side, side)
    return (jet(impulses, sigma, order)[..., radius, radius] * scaling(sigma, order)).T


def hexagonal_sites(shape, distance):
    def places(size, start, step):
        return np.unique(np.minimum(np.rint(start + step * np.arange(size + 1)), size - 1))

    rows = enumerate(places(shape[0], 0, distance * np.sqrt(3) / 2))
    sites = [(y, x) for i, y in rows for x in places(shape[1], i % 2 * distance / 2, distance)]
    return np.array(sites, int)


def gradient(side):
    difference = np.diff(np.eye(side), axis=0, append=np.eye(side)[-1:])
    return sparse.csr_array(
        np.vstack([np.kron(np.eye(side), difference), np.kron(difference, np.eye(side))])
    )


@pytest.fixture
def scene(rng):
    y, x = np.mgrid[:50, :70]
    return (np.hypot(x - 30, y - 20) < 14) + gaussian_filter(rng.normal(size=x.shape), 2)


@pytest.fixture(params=[(1, 4), (1.5, 2), (1.5, 4), (1.2, 1)], ids=str)
def problem(request, scene):
    """solve(norm) gives the flattened icon of an edge's jet; also its filters and gradient."""
    sigma, order = request.param
    wanted = jet(scene, sigma, order)[:, 30, 39]
    filters = measurement(sigma, order)

    def solve(norm):
        return gtt.patch_icons(wanted, sigma, norm).ravel().astype(float)

    return solve, filters, wanted * scaling(sigma, order), gradient(int(filters.shape[1] ** 0.5))


@pytest.mark.parametrize("norm", gtt.NORMS)
@pytest.mark.parametrize(("sigma", "order"), [(1, 4), (2.3, 4), (3, 2), (2, 0), (6, 3)])
def test_icons_measure_back_to_their_jets(scene, norm, sigma, order):
    wanted = jet(scene, sigma, order)[:, 10::25, 5::25].reshape(-1, 6).T
    icons = gtt.patch_icons(wanted, sigma, norm)
    centre = icons.shape[-1] // 2
    error = (jet(icons, sigma, order)[..., centre, centre] - wanted) * scaling(sigma, order)
    assert np.abs(error).max() < 2e-5


def test_least_range_matches_linear_programming(problem):
    solve, filters, wanted, _ = problem
    size = filters.shape[1]
    eye, one, zero = np.eye(size), np.ones((size, 1)), np.zeros((size, 1))
    best = linprog(
        np.r_[np.zeros(size), 1, -1],
        np.block([[eye, -one, zero], [-eye, zero, one]]),
        np.zeros(2 * size),
        1e3 * np.pad(filters, ((0, 0), (0, 2))),
        1e3 * wanted,
        bounds=(None, None),
    )
    assert np.ptp(solve("range")) == pytest.approx(best.fun, rel=3e-5)


def test_least_variance_and_roughness_match_least_squares(problem):
    solve, filters, wanted, differences = problem
    start, free = np.linalg.pinv(filters) @ wanted, null_space(filters)
    centring = np.eye(len(start)) - 1 / len(start)
    for norm, operator in [("variance", centring), ("roughness", differences)]:
        best = start - free @ np.linalg.lstsq(operator @ free, operator @ start, rcond=None)[0]
        np.testing.assert_allclose(solve(norm), best, atol=1e-4)


def test_least_total_variation_matches_a_smooth_optimiser(problem):
    solve, filters, wanted, differences = problem
    free = differences @ null_space(filters)
    start = differences @ np.linalg.pinv(filters) @ wanted

    def variation(amounts, rounding):
        slopes = (start + free @ amounts).reshape(2, -1)
        lengths = np.sqrt((slopes**2).sum(axis=0) + rounding**2)
        return lengths.sum(), (slopes / np.maximum(lengths, 1e-300)).ravel() @ free

    amounts = np.zeros(free.shape[1])
    for rounding in (1e-2, 1e-3, 1e-4, 1e-5):
        settings = {"ftol": 1e-11, "maxiter": 1500}
        amounts = minimize(variation, amounts, rounding, "L-BFGS-B", True, options=settings).x
    ours = np.hypot(*(differences @ solve("total-variation")).reshape(2, -1)).sum()
    assert ours == pytest.approx(variation(amounts, 0)[0], rel=1e-3)


def test_the_first_order_range_icon_is_a_straight_step():
    y, x = np.mgrid[-12:13, -12:13]
    icon = gtt.patch_icons([0, 0.6, 0.8], 3, "range")
    clear = (np.abs(0.6 * x + 0.8 * y) > 0.1) & (np.hypot(x, y) < 9)
    step = np.sign(0.6 * x + 0.8 * y) * 3 * np.sqrt(np.pi / 2)
    np.testing.assert_allclose(icon[clear], step[clear], rtol=0.02)


@pytest.mark.parametrize("norm", gtt.NORMS)
@pytest.mark.parametrize(("sigma", "spacing"), [(1, 6), (2.2, 4), (1.5, 2)])
def test_each_pixel_shows_the_icon_of_its_nearest_site(scene, norm, sigma, spacing):
    scene = scene[:31, :37]
    sites = hexagonal_sites(scene.shape, spacing * sigma)
    icons = gtt.patch_icons(jet(scene, sigma, 4)[:, *sites.T].T, sigma, norm)
    offsets = np.indices(scene.shape).reshape(2, -1, 1) - sites.T[:, None]
    nearest = (offsets**2).sum(axis=0).argmin(axis=1)
    dy, dx = offsets[:, range(scene.size), nearest] + icons.shape[-1] // 2
    error = gtt.iconize(scene, sigma, 4, norm, spacing=spacing).ravel() - icons[nearest, dy, dx]
    assert np.abs(error).max() < 2e-3


def test_cells_tile_any_image(rng):
    for _ in range(150):
        image = rng.random(rng.integers(1, 40, 2))
        sigma, spacing = (
            rng.choice([1, 1.25, rng.uniform(1, 3)]),
            rng.choice([2, 6, rng.uniform(2, 6)]),
        )
        sites = hexagonal_sites(image.shape, spacing * sigma)
        offsets = np.indices(image.shape).reshape(2, -1, 1) - sites.T[:, None]
        nearest = (offsets**2).sum(axis=0).argmin(axis=1)
        assert np.abs(offsets[:, range(image.size), nearest]).max() <= np.ceil(4 * sigma)
        levels = jet(image, sigma, 0)[0, *sites[nearest].T]
        found = gtt.iconize(image, sigma, 0, "variance", spacing=spacing)
        np.testing.assert_allclose(found.ravel(), levels, atol=1e-6)


@pytest.mark.parametrize("norm", gtt.NORMS)
def test_an_icon_does_not_depend_on_those_solved_beside_it(rng, norm):
    jets = rng.normal(size=(11, 15)) * (rng.random((11, 15)) < 0.5) * (np.arange(11) != 3)[:, None]
    alone = [gtt.patch_icons(one, 1.5, norm) for one in jets]
    np.testing.assert_array_equal(gtt.patch_icons(jets, 1.5, norm), alone)


@pytest.mark.parametrize("norm", gtt.NORMS)
def test_awkward_images(scene, norm):
    assert (gtt.iconize(np.full((32, 32), 1000.0), 2, norm=norm) == 1000).all()
    for shape in [(1, 1), (2, 64), (4, 4), (40, 1)]:
        assert np.isfinite(gtt.iconize(scene[: shape[0], : shape[1]], 2, norm=norm)).all()
    fading = np.exp(-(np.indices((120, 9))[0] ** 2) / 30)
    assert np.abs(gtt.iconize(fading, 2, norm=norm)[60:]).max() < 1e-6
    plain = gtt.iconize(scene, 2, norm=norm, threads=1)
    np.testing.assert_array_equal(gtt.iconize(scene, 2, norm=norm, threads=3), plain)
    for gain, offset in [(1e-20, 0), (1e20, 0), (1, 1000)]:
        moved = (gtt.iconize(gain * scene + offset, 2, norm=norm) - offset) / gain
        assert np.abs(moved - plain).mean() < 1e-4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sigma": 0.5}, "1 to 32"),
        ({"sigma": np.nan}, "1 to 32"),
        ({"order": 5}, "0 to 4"),
        ({"norm": "L1"}, "'roughness'"),
        ({"spacing": 9}, "2 to 6"),
        ({"image": np.zeros((2, 9, 9))}, "one image"),
        ({"image": np.pad([[np.nan]], ((60, 0), (3, 0)))}, "row 60, column 3"),
    ],
)
def test_refusals_name_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        gtt.iconize(**{"image": np.eye(9), "sigma": 1, **arguments})


def test_the_command_writes_each_mosaic_and_spares_its_input(tmp_path, scene, capsys):
    source = tmp_path / "range.png"
    io.write_png(source, scene)
    assert main(["icons", str(source), "--out", str(tmp_path / "out"), "--sigma", "2"]) == 0
    assert {path.stem for path in (tmp_path / "out").glob("*.png")} == {"icons", *gtt.NORMS}
    again = ["icons", str(source), "--out", str(tmp_path / "out"), "--norm", "variance"]
    assert (main(again), main([*again, "--overwrite"])) == (2, 0)
    expected = gtt.iconize(io.imread(source), 2).clip(0, 1)
    np.testing.assert_allclose(io.imread(tmp_path / "out/total-variation.png"), expected, atol=2e-3)

    assert main(["icons", str(source), "--out", str(tmp_path)]) == 2
    assert "would be overwritten" in capsys.readouterr().err
