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
        ([[0]], {"gap": 0.5}, "1 or more"),
        ([[0]], {"min_size": 1}, "2 or more"),
        ([[0]], {"method": "ward"}, "'default' or 'published'"),
        ([[0]], {"method": "published", "seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(distances, options, message):
    with pytest.raises(ValueError, match=message):
        striate.minimax_clusters(distances, **options)
