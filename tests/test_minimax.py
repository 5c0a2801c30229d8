import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import pdist, squareform

import striate


def between(points):
    return squareform(pdist(np.reshape(points, (len(points), -1))))


def same_partition(a, b):
    return np.array_equal(np.equal.outer(a, a), np.equal.outer(b, b))


@pytest.mark.parametrize("count", [2, 3, 8, 17, 150])
@pytest.mark.parametrize("tied", [False, True])
def test_costs_are_single_linkage_heights_and_an_ultrametric(rng, count, tied):
    condensed = rng.random(count * (count - 1) // 2)
    condensed = np.round(condensed * 20) if tied else condensed
    costs = striate.minimax_distances(squareform(condensed), threads=3)
    np.testing.assert_array_equal(costs, squareform(cophenet(linkage(condensed, "single"))))
    assert (costs <= np.maximum(costs[:, :, None], costs[None]).min(axis=1)).all()


def test_duplicates_in_any_order(rng):
    for _ in range(10):
        x = rng.permutation([0, 2, 4, 4, 10])
        costs = striate.minimax_distances(between(x))[x == 0][0]
        assert (costs[x == 4] == 2).all() and costs[x == 10] == 6


@pytest.mark.parametrize("method", ["default", "published"])
def test_degenerate_matrices(method):
    for count in (0, 1, 2, 30):
        for distances in (np.zeros((count, count)), 1 - np.eye(count)):
            assert striate.minimax_clusters(distances, method=method).tolist() == [0] * count
            np.testing.assert_array_equal(striate.minimax_distances(distances), distances)


@pytest.mark.parametrize("method", ["default", "published"])
def test_infinity_is_no_link(method):
    groups = np.repeat([0, 1, 2], 4)
    distances = np.where(groups[:, None] == groups, 1 - np.eye(12), np.inf)
    np.testing.assert_array_equal(striate.minimax_distances(distances), distances)
    np.testing.assert_array_equal(striate.minimax_clusters(distances, method=method), groups)


@pytest.mark.parametrize("sizes", [(3, 3), (20, 20), (50, 8, 5), (12,) * 10, (300, 40)])
def test_blobs_are_found_in_any_order_and_unit(rng, sizes):
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    distances = between(rng.normal(size=(len(truth), 2)) + 15 * truth[:, None])
    for unit in (1, 1e-200, 1e200):
        assert same_partition(striate.minimax_clusters(distances * unit), truth)


def test_concentric_rings_are_two_clusters_and_a_blob_is_one(rng):
    truth = np.repeat([0, 1], 100)
    z = (1 + 2 * truth + rng.normal(0, 0.05, 200)) * np.exp(2j * np.pi * np.arange(200) / 100)
    np.testing.assert_array_equal(striate.minimax_clusters(abs(z[:, None] - z)), truth)
    counts = [striate.minimax_clusters(between(rng.normal(size=(100, 3)))).max() for _ in range(20)]
    assert not any(counts)


def blobs(rng, sizes, spacing, widths=1, dimensions=2):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    points = rng.normal(size=(len(truth), dimensions))
    points *= np.broadcast_to(widths, len(sizes))[truth, None]
    points[:, 0] += np.multiply(spacing, np.arange(len(sizes)))[truth]
    return points, truth


@pytest.mark.parametrize(
    ("sizes", "spacing", "options"),
    [
        ((5,) * 20, 30, {}),
        ((50, 3, 3), 40, {}),
        ((20, 20, 20), (0, 12, 100), {}),
        ((40, 40, 40), 18, {"widths": (0.1, 1, 2)}),
        ((30, 30, 30), 10, {"dimensions": 10}),
        ((30, 30), 20, {"dimensions": 1}),
        ((60,), 0, {}),
        ((20,), 0, {"dimensions": 5}),
    ],
    ids=["many", "small", "nested", "densities", "10-D", "1-D", "one", "one in 5-D"],
)
def test_obvious_clusters_are_found_with_and_without_outliers(rng, sizes, spacing, options):
    found = []
    for outliers in (0, 2) * 10:
        points, truth = blobs(rng, sizes, spacing, **options)
        points = np.vstack([points, rng.normal(0, 2000, (outliers, points.shape[1]))])
        found.append(same_partition(striate.minimax_clusters(between(points))[: len(truth)], truth))
    assert np.mean(found) >= 0.85


def test_a_narrow_but_consistent_gap_counts(rng):
    truth = np.repeat([0, 1], 10)
    noise = squareform(rng.uniform(0.5, 0.6, 190))
    labels = striate.minimax_clusters(noise + 0.4 * (truth[:, None] != truth))
    np.testing.assert_array_equal(labels, truth)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([0, 0, 0, 5, 5, 5, 20, 20, 20], [0, 0, 0, 1, 1, 1, 2, 2, 2]),
        ([0, 0, 0, 0, 10, 10.5, 11, 10.2], [0, 0, 0, 0, 1, 1, 1, 1]),
        ([0, 1, 10, 11, 20, 21], [0, 0, 1, 1, 2, 2]),
        ([0, 0, 1, 2, 2, 3, 4, 4, 5, 6], [0] * 10),
    ],
)
def test_copies_and_pairs(points, expected):
    assert striate.minimax_clusters(between(points)).tolist() == expected


@pytest.mark.parametrize("jitter", [0, 1e-12, 1e-7, 1e-5])
@pytest.mark.parametrize("dimensions", [1, 2, 8])
@pytest.mark.parametrize("copies", [3, 7, (1, 1, 1, 4) * 25], ids=["3", "7", "some"])
def test_near_copies_cluster_as_exact_ones(rng, jitter, dimensions, copies):
    points, truth = blobs(rng, (50, 50), 15, dimensions=dimensions)
    points, truth = np.repeat(points, copies, axis=0), np.repeat(truth, copies)
    labels = striate.minimax_clusters(between(points + rng.normal(0, jitter, points.shape)))
    np.testing.assert_array_equal(labels, truth)


@pytest.mark.parametrize(("sizes", "outliers"), [((5,) * 20, 0), ((5,) * 20, 3), ((50, 50), 12)])
def test_tight_clusters_are_not_lost_as_ties(rng, sizes, outliers):
    points, truth = blobs(rng, sizes, 1e5 if len(sizes) > 2 else 15)
    points = np.vstack([points, rng.normal(0, 1e8, (outliers, 2))])
    assert same_partition(striate.minimax_clusters(between(points))[: len(truth)], truth)


@pytest.mark.parametrize("dimensions", [1, 2, 5])
@pytest.mark.parametrize("count", [6, 12, 40, 200])
def test_chance_gaps_seldom_split_a_gaussian_sample(rng, count, dimensions):
    samples = rng.normal(size=(400 if count < 100 else 150, count, dimensions))
    assert np.mean([striate.minimax_clusters(between(one)).any() for one in samples]) < 0.05


def test_an_item_with_no_link_is_alone():
    distances = between([0.0, 1, 2, 3])
    distances[3, :3] = distances[:3, 3] = np.inf
    assert striate.minimax_clusters(distances).tolist() == [0, 0, 0, 1]


def test_asymmetry_is_found_anywhere(rng):
    for row, column in rng.integers(150, size=(20, 2)):
        distances = 1 - np.eye(150)
        distances[row, column] += 0.5
        with pytest.raises(ValueError, match=f"row {max(row, column)}"):
            striate.minimax_distances(distances)


def appendix_cluster(costs):
    """The appendix on SciPy's Gaussian filters: which items share the seed's cluster."""
    d = np.sort(costs)[1:]
    scales = np.arange(1, len(d) / 2 + 1, 0.5)
    smooth = np.array([gaussian_filter1d(d, s, mode="nearest") for s in scales])
    smooth /= np.linalg.norm(smooth, axis=1, keepdims=True)
    a = (smooth[:-1] * smooth[1:]).sum(axis=1)
    minima = 1 + np.flatnonzero((a[1:-1] < a[:-2]) & (a[1:-1] < a[2:]))
    scale = scales[minima[0]] if len(minima) else 1
    curvature, leak = (gaussian_filter1d(v, scale, order=2, mode="nearest") for v in (d, d * 0 + 1))
    curvature -= leak * d
    falls = np.flatnonzero((curvature < -1e-12) & (np.cumsum(curvature > 1e-12) > 0))
    return costs <= d[falls[0] - 1 if len(falls) else -1]


def test_the_published_cut_starts_with_a_cluster_of_the_appendix(rng):
    for seed in range(10):
        distances = between(rng.normal(size=(40, 2)) + 9 * rng.integers(2, size=(40, 1)))
        labels = striate.minimax_clusters(distances, method="published", seed=seed)
        costs = squareform(cophenet(linkage(squareform(distances), "single")))
        assert any((appendix_cluster(costs[i]) == (labels == labels[i])).all() for i in range(40))


def test_the_published_cut_follows_its_seed(rng):
    distances = between(rng.normal(size=(40, 2)))
    cuts = [striate.minimax_clusters(distances, method="published", seed=s) for s in (1, 1, 2)]
    assert (cuts[0] == cuts[1]).all() and (cuts[0] != cuts[2]).any()


def test_rounding_errors_are_accepted(rng):
    distances = 1 - np.corrcoef(rng.random((20, 9))) + rng.normal(0, 1e-15, (20, 20))
    clean = squareform(distances, checks=False)
    np.testing.assert_allclose(
        striate.minimax_distances(distances), squareform(cophenet(linkage(clean, "single")))
    )


@pytest.mark.parametrize(
    ("distances", "options", "message"),
    [
        (np.ones(3), {}, "squareform"),
        (np.zeros((2, 3)), {}, "square"),
        ([[0, np.nan], [np.nan, 0]], {}, "NaN at row 0, column 1"),
        ([[0, -1], [-1, 0]], {}, "negative"),
        ([[0, 1], [2, 0]], {}, "symmetric"),
        ([[1, 0.5], [0.5, 1]], {}, "diagonal"),
        (np.broadcast_to(0, (10**6, 10**6)), {}, "limit"),
        (np.zeros((1025, 1025)), {"method": "published"}, "at most 1024"),
        ([[0]], {"min_size": 1}, "2 or more"),
        ([[0]], {"method": "ward"}, "'default' or 'published'"),
        ([[0]], {"method": "published", "seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(distances, options, message):
    with pytest.raises(ValueError, match=message):
        striate.minimax_clusters(distances, **options)
