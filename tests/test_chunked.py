"""Chunked results equal the whole image's, and nothing is computed before it is asked for."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from skimage import data

import striate
from striate import GaborBank, KernelBank, LogGaborBank, chunked

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

PHOTO = data.camera()[:401, 30:]
SMALL = {"scales": 2, "orientations": 4}  # filters whose halo is far smaller than the pictures


@pytest.fixture(autouse=True)
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def relative_error(lazy, whole):
    assert lazy.shape == whole.shape and lazy.dtype == whole.dtype
    found = lazy.compute()
    assert found.shape == whole.shape
    return np.abs(found - whole).max() / np.abs(whole).max()


@pytest.mark.parametrize(
    "bank",
    [
        LogGaborBank([6, 9], 4),
        LogGaborBank([8], [0.4], 2, 40, "periodic"),
        LogGaborBank([12], [0, 0.8], 3, 90),
        GaborBank([3, 12], 3, aspect=0.5),
        GaborBank([8], 2, boundary="periodic", stride=3),
        GaborBank([8], 2, stride=4),
    ],
    ids=repr,
)
@pytest.mark.parametrize("chunks", [100, (23, 250)])
def test_energy_is_within_its_error(bank, chunks):
    lazy = chunked.energy(bank, da.from_array(PHOTO, chunks))
    assert lazy.npartitions > 2
    assert relative_error(lazy, bank.energy(PHOTO)) < 1e-3


def test_the_halo_follows_the_error():
    bank = LogGaborBank([8], 4)
    errors = [
        relative_error(chunked.energy(bank, da.from_array(PHOTO, 128), error=e), bank.energy(PHOTO))
        for e in (0.1, 1e-2, 1e-3)
    ]
    assert 0.1 > errors[0] > 1e-2 > errors[1] > 1e-3 > errors[2]


def test_the_halo_of_a_gabor_is_that_of_its_gaussian():
    # Half a thousandth of a Gaussian lies beyond 3.48 standard deviations.
    rows, columns = chunked.halo(GaborBank([20], [0.0], aspect=0.5))
    reach = 3.48 * 0.5622 * 20
    assert (rows, columns) == pytest.approx((2 * reach, reach), abs=1.5)


@pytest.mark.parametrize("boundary", ["reflect", "mirror", "periodic"])
def test_kernels_lose_nothing(boundary, rng):
    bank = KernelBank([rng.normal(size=(4, 21)), 1j * rng.normal(size=(9, 2))], boundary)
    image = rng.random((70, 131))
    lazy = chunked.energy(bank, da.from_array(image, ((1, 9, 20, 20, 20), 7)))
    assert lazy.npartitions > 9
    assert relative_error(lazy, bank.energy(image)) < 1e-5


@pytest.mark.parametrize(
    ("shape", "chunks", "axis"),
    [
        ((90, 83, 3), (40, 40, 1), None),
        ((3, 2, 50, 83), (2, 1, 20, 20), None),
        ((2, 90, 83, 3), 30, None),
        ((90, 83, 4), 30, -1),
        ((90, 3, 5), 30, -1),
    ],
)
def test_colour_batches_and_channels(shape, chunks, axis, rng):
    image = rng.integers(0, 200, shape).astype(">i2" if axis else np.uint8)
    lazy, bank = da.from_array(image, chunks), GaborBank([3], 2)
    whole = bank.energy(image, channel_axis=axis)
    assert relative_error(chunked.energy(bank, lazy, channel_axis=axis), whole) < 1e-3
    whole = striate.pixel_features(image, 1, channel_axis=axis)
    assert relative_error(chunked.pixel_features(lazy, 1, channel_axis=axis), whole) < 1e-4
    whole = striate.phase_congruency(image, channel_axis=axis, k=0, **SMALL).edges
    found = chunked.phase_congruency(lazy, channel_axis=axis, k=0, **SMALL)
    assert relative_error(found.edges, whole) < 3e-3


@pytest.mark.parametrize("volume", [False, True])
def test_pixel_features_equal_the_whole(volume):
    image = np.array([data.brick()[i : i + 60, i : i + 70] for i in range(60)]) if volume else PHOTO
    options = {"sigmas": [0.8, 1], "spacing": (2, 1, 1)} if volume else {"sigmas": [0.6, 5]}
    options |= {"features": striate.pixels.FEATURES, "volume": volume}
    lazy = chunked.pixel_features(da.from_array(image, 16), **options)
    assert min(lazy.numblocks[:-1]) > 1
    whole = striate.pixel_features(image, **options)
    errors = (np.abs(lazy.compute() - whole) / np.abs(whole).max(tuple(range(image.ndim)))).T
    names = striate.pixel_feature_names(options["sigmas"], options["features"], volume)
    for name, error in zip(names, errors, strict=True):
        # Frangi's measure jumps where two eigenvalues tie in size.
        assert np.quantile(error, 0.999 if "frangi" in name else 1) < 3e-4, name


def test_each_image_of_a_batch_has_its_own_statistics():
    pair = np.array([PHOTO[:200, :300] / 255, 50.0 * data.brick()[:200, :300]])
    lazy = da.from_array(pair, (1, 100, 100))
    found = chunked.pixel_features(lazy, 2, "frangi").compute()
    assert np.quantile(np.abs(found - striate.pixel_features(pair, 2, "frangi")), 0.999) < 1e-4
    found = chunked.phase_congruency(lazy.rechunk({0: 2}), **SMALL).edges
    assert found.numblocks[-1] > 1
    assert np.abs(found.compute() - striate.phase_congruency(pair, **SMALL).edges).max() < 5e-3


def uneven_scene():
    """A photograph with a noisy half, a blanked corner, a flat chunk and a stuck pixel."""
    image = PHOTO.astype(np.float32)
    image[:, 240:] += np.random.default_rng(0).normal(0, 8, image[:, 240:].shape)
    image[220:, :200], image[50, 300] = 0, 1e7
    return image


@pytest.mark.parametrize(
    "options", [{}, {"boundary": "periodic", "k": 1}, {"noise_threshold": 3, "cutoff": 0.2}]
)
def test_congruency_has_no_seams(options):
    image, options = uneven_scene(), SMALL | options | {"by_orientation": True}
    lazy = chunked.phase_congruency(da.from_array(image, 96), **options)
    assert lazy.edges.npartitions >= 9
    found, whole = lazy.compute(), striate.phase_congruency(image, **options)
    for name in ("edges", "corners", "by_orientation"):
        assert np.quantile(np.abs(getattr(found, name) - getattr(whole, name)), 0.99) < 5e-3, name
    strong = whole.edges > 0.05
    assert np.quantile(np.abs(found.phase - whole.phase)[strong], 0.99) < 0.02
    assert np.quantile(np.abs(np.sin(found.orientation - whole.orientation))[strong], 0.99) < 0.02
    assert np.median(np.abs(found.amplitudes - whole.amplitudes)) < 0.01


def test_congruency_with_its_defaults_on_an_image_that_is_sampled():
    image = np.hstack([getattr(data, name)()[200:300] for name in ["camera", "moon", "brick"] * 2])
    lazy = chunked.phase_congruency(da.from_array(image, 500))
    assert np.abs(lazy.edges.compute() - striate.phase_congruency(image).edges).max() < 3e-3


def test_a_constant_image_has_no_congruency():
    assert (
        not chunked.phase_congruency(da.ones((300, 300), chunks=80), **SMALL).edges.any().compute()
    )


def counted_source(reads):
    def read(block):
        reads.append(block.shape)
        return block

    return da.from_array(PHOTO, 128).map_blocks(read, meta=PHOTO[:0, :0])


def test_nothing_is_read_early_and_a_corner_reads_only_its_neighbours():
    source = counted_source(reads := [])
    energy = chunked.energy(GaborBank([4]), source)
    chunked.pixel_features(source, 1, "frangi")
    chunked.phase_congruency(source, **SMALL)
    assert not reads
    energy[..., :10, :10].compute()
    assert len(reads) == 4


def test_a_large_image_is_read_once_for_each_pass_and_not_held():
    source = counted_source(reads := [])
    held = chunked.phase_congruency(source, **SMALL).edges.compute()
    assert len(reads) == source.npartitions
    with dask.config.set({"array.chunk-size": PHOTO.nbytes - 1}):
        lazy = chunked.phase_congruency(source, **SMALL).edges
    assert np.abs(lazy.compute() - held).max() < 0.01
    assert len(reads) == 4 * source.npartitions


def test_large_chunks_are_split_to_fit():
    lazy = chunked.energy(GaborBank([4, 8]), da.zeros((6, 9000, 9000), chunks=-1))
    assert lazy.chunksize[0] == 1
    assert 2**25 < 4 * np.prod(lazy.chunksize) <= 2**27


def test_on_a_cluster_with_a_persisted_array():
    bank = KernelBank([np.eye(5)])
    options = {"processes": False, "n_workers": 2, "host": "127.0.0.1", "dashboard_address": None}
    client = pytest.importorskip("distributed").Client(
        **options, protocol="tcp://", scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}
    )
    with client, dask.config.set({"array.chunk-size": PHOTO.nbytes - 1}):
        source = client.persist(da.from_array(PHOTO, 200))
        lazy = chunked.phase_congruency(source, **SMALL).edges, chunked.energy(bank, source)
        edges, energy = client.gather(client.compute(lazy))
    assert np.abs(edges - striate.phase_congruency(PHOTO, **SMALL).edges).max() < 0.01
    assert np.abs(energy - bank.energy(PHOTO)).max() < 1e-4


LAZY = da.ones((300, 300), chunks=100)
BANK = GaborBank([4])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: chunked.energy(BANK, LAZY[0]), "must have rows and columns"),
        (lambda: chunked.energy(BANK, da.ones((99, 99, 4))), "may be alpha"),
        (lambda: chunked.energy(BANK, LAZY[:0]), "is empty"),
        (lambda: chunked.energy(BANK, LAZY[LAZY[:, 0] > 0]), "compute_chunk_sizes"),
        (lambda: chunked.energy(BANK, LAZY * 1j), "real numbers"),
        (lambda: chunked.energy(BANK, "volume.zarr"), "must be a Dask, Zarr or NumPy array"),
        (lambda: chunked.energy(LAZY, BANK), "bank must be"),
        (lambda: chunked.energy(BANK, LAZY, error=0), "error is 0"),
        (lambda: chunked.pixel_features(LAZY, 1, volume=True), "a volume must have"),
        (lambda: chunked.pixel_features(LAZY, 0.1), "sigma"),
        (lambda: chunked.pixel_features(LAZY, 1, spacing=(1, 1, 1)), "spacing must be"),
        (lambda: chunked.phase_congruency(LAZY, scales=1), "scales is 1"),
        (lambda: chunked.phase_congruency(LAZY, mask=LAZY), "takes no mask"),
        (lambda: chunked.phase_congruency(LAZY, scale=3), "scale"),
    ],
)
def test_mistakes_are_refused_before_any_work(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_missing_values_are_refused_with_their_place():
    image = PHOTO.astype(float)
    image[250, 30] = np.nan
    with pytest.raises(ValueError, match=r"NaN\) at row 55, column 30.*starts at \(195, 0\)"):
        chunked.pixel_features(da.from_array(image, 100), 1).compute()
    with pytest.raises(ValueError, match=r"masked \(no-data\) values.*fill them first"):
        chunked.energy(BANK, da.ma.masked_invalid(da.from_array(image, 100))).compute()


def test_a_volume_larger_than_the_memory_cap_goes_from_zarr_to_zarr(tmp_path):
    zarr = pytest.importorskip("zarr")
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "volume_to_zarr.py"))
    example["run"](tmp_path)
    volume, features = (zarr.open_array(tmp_path / f"{n}.zarr") for n in ("volume", "features"))
    assert volume.nbytes > example["WORKER_BYTES"]
    assert features.nchunks_initialized == features.nchunks
    around = striate.pixel_features(volume[30:80, 100:160, -160:], **example["FEATURES"])
    assert np.abs(features[40:70, 110:150, -150:] - around[10:-10, 10:-10, 10:]).max() < 1e-4
    assert around.max() > 0.1
