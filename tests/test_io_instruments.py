"""Files from microscopes, maps and cameras, in which a display rule is not the measurement."""

import imagecodecs
import numpy as np
import pytest
import tifffile
from matplotlib import colormaps
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from striate.io import imread, list_images, read_light, read_pixels

RNG = np.random.default_rng(0)
STACK = RNG.integers(100, 4000, (2, 5, 3, 16, 24), np.uint16)  # time, depth, channel, y, x
BANDS = RNG.integers(100, 4000, (16, 24, 4), np.uint16)
GREY = RNG.integers(0, 256, (16, 24), np.uint8)
HOLE = np.add(*np.indices((16, 24))) < 9


def no_data(text):
    return [(42113, "s", 0, text, True)]


@pytest.mark.parametrize(
    ("dtype", "fill", "text"),
    [
        ("f4", -9999, "-9999"),
        ("f4", np.nan, "nan"),
        ("f4", -9999.9, "-9999.9"),
        ("f4", np.finfo("f4").min, "-3.40282346638529e+38"),
        ("f4", np.finfo("f4").min, "-3.40282e+38"),
        ("f8", np.finfo("f8").min, "-1.7976931348623157e+308"),
        ("i2", -32768, "-32768"),
        ("u2", 65535, "65535.0"),
        ("u2", 0, "0"),
    ],
)
def test_declared_no_data_is_masked(tmp_path, dtype, fill, text):
    path, heights = tmp_path / "a.tif", BANDS[..., 0].astype(dtype)
    tifffile.imwrite(path, heights, extratags=no_data(text))
    assert type(imread(path)) is np.ndarray
    heights[HOLE] = fill
    tifffile.imwrite(path, heights, extratags=no_data(text))
    for pixels in (imread(path), read_pixels(path), read_light(path, encoding="linear").pixels):
        assert_array_equal(pixels.mask, HOLE)
    assert_array_equal(read_pixels(path).compressed(), heights[~HOLE])


def test_no_data_in_colours_and_bands(tmp_path):
    colours = np.where(HOLE[..., None], 0, BANDS[..., :3])
    colours[12, 12, 2] = 0
    tifffile.imwrite(path := tmp_path / "a.tif", colours, extratags=no_data("0"))
    assert_array_equal(imread(path).mask, np.dstack([HOLE] * 3))
    options = {"photometric": "minisblack", "planarconfig": "contig", "extratags": no_data("0")}
    tifffile.imwrite(path, colours, **options)
    assert [imread(path, channel=c).mask.sum() - HOLE.sum() for c in range(3)] == [0, 0, 1]


def test_a_map_has_no_data_outside_its_alpha_or_mask(tmp_path):
    colours, scale = np.dstack([GREY] * 3), [(33550, "d", 3, (1, 1, 0), True)]
    rgba = np.dstack([colours, np.uint8(255) * ~HOLE])
    tifffile.imwrite(tmp_path / "alpha.tif", rgba, extratags=scale)
    with tifffile.TiffWriter(tmp_path / "mask.tif") as tiff:
        tiff.write(colours, metadata=None)
        tiff.write(~HOLE, subfiletype=4, photometric="mask", metadata=None)
    for path in tmp_path.iterdir():
        assert_array_equal(read_pixels(path).mask[..., 0], HOLE)
        assert_array_equal(read_pixels(path, channel=1).mask, HOLE)


@pytest.mark.parametrize("extra", ["unassalpha", "assocalpha"])
def test_a_fourth_band_called_alpha(tmp_path, extra):
    tifffile.imwrite(path := tmp_path / "a.tif", BANDS, photometric="rgb", extrasamples=[extra])
    with pytest.raises(ValueError, match=r"4 channels.*channel="):
        imread(path)
    (png := tmp_path / "a.png").write_bytes(imagecodecs.png_encode(BANDS))
    for channel in range(4):
        assert_array_equal(read_pixels(path, channel=channel), BANDS[..., channel])
        assert_array_equal(read_pixels(png, channel=channel), BANDS[..., channel])


@pytest.mark.parametrize("name", ["inferno", "jet", "Greens"])
@pytest.mark.parametrize("suffix", [".png", ".tif", ".bmp", ".gif"])
def test_false_colours_are_not_applied(tmp_path, name, suffix):
    picture = Image.fromarray(GREY)
    picture.putpalette(colormaps[name](np.arange(256), bytes=True)[:, :3].tobytes())
    picture.save(path := tmp_path / f"a{suffix}", optimize=False)
    assert_array_equal(read_pixels(path), GREY)


def test_imagej_tables_are_never_applied(tmp_path):
    table = RNG.integers(0, 65536, (3, 256), np.uint16)
    tifffile.imwrite(tmp_path / "table.tif", GREY, imagej=True, colormap=table)
    inverting = {"photometric": "miniswhite", "description": "ImageJ=1.54f\n", "metadata": None}
    tifffile.imwrite(tmp_path / "inverting.tif", GREY, **inverting)
    for path in tmp_path.iterdir():
        assert_array_equal(read_pixels(path), GREY)


@pytest.mark.parametrize(
    ("axes", "options"),
    [
        ("TZCYX", {"imagej": True}),
        ("TZCYX", {"imagej": True, "truncate": True, "byteorder": ">"}),
        ("TZCYX", {"ome": True, "compression": "zlib"}),
        ("TCZYX", {"ome": True}),
        ("CTZYX", {"ome": True, "bigtiff": True}),
        ("CTZYX", {}),
    ],
)
def test_stacks_follow_their_own_axes(tmp_path, axes, options):
    path, stored = tmp_path / "a.tif", STACK.transpose(["TZCYX".index(axis) for axis in axes])
    tifffile.imwrite(path, stored, photometric="minisblack", metadata={"axes": axes}, **options)
    for page, channel in ((0, 0), (3, 0), (3, 1), (9, 2)):
        expected = STACK[page // 5, page % 5, channel]
        assert_array_equal(read_pixels(path, page=page, channel=channel), expected, strict=True)
    with pytest.raises(ValueError, match=r"10 pages.*page="):
        imread(path, channel=0)
    with pytest.raises(ValueError, match=r"3 channels.*channel="):
        imread(path, page=0)


def test_channels_last_and_stacks_of_rgb(tmp_path):
    path = tmp_path / "a.tif"
    tifffile.imwrite(path, BANDS, photometric="minisblack", metadata={"axes": "YXC"})
    assert_array_equal(read_pixels(path, channel=3), BANDS[..., 3])
    frames = RNG.integers(0, 256, (2, 16, 24, 3), np.uint8)
    tifffile.imwrite(path, frames, imagej=True)
    assert_array_equal(read_pixels(path, page=1), frames[1])


def test_an_ome_file_of_several_pyramids(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "a.ome.tif") as tiff:
        for site in STACK[0, :2, :2]:
            tiff.write(site, subifds=1, metadata={"axes": "CYX"})
            tiff.write(site[:, ::2, ::2], subfiletype=1)
    assert_array_equal(read_pixels(path, page=1, channel=0), STACK[0, 1, 0])


def test_a_zeiss_stack(tmp_path):
    info = np.zeros((), tifffile.TIFF.CZ_LSMINFO)
    info["MagicNumber"], info["StructureSize"] = 0x0400494C, info.nbytes
    for axis, size in zip(("Time", "Z", "Channels", "Y", "X"), STACK.shape, strict=True):
        info[f"Dimension{axis}"] = size
    info["ScanType"] = 6  # a time series of depth stacks
    tags = [(34412, "B", info.nbytes, info.tobytes(), True)]
    options = {"photometric": "rgb", "planarconfig": "separate", "metadata": None}
    with tifffile.TiffWriter(path := tmp_path / "a.lsm") as tiff:
        for channels in STACK.reshape(10, 3, 16, 24):
            tiff.write(channels, extratags=tags, **options)
            tiff.write(np.zeros((3, 8, 8), np.uint8), subfiletype=1, **options)
    assert_array_equal(read_pixels(path, page=7, channel=1), STACK[1, 2, 1])
    with pytest.raises(ValueError, match="3 channels"):
        imread(path, page=7)


def test_a_stack_without_axes_keeps_its_order(tmp_path):
    pictures = [GREY, GREY[:9], GREY[::-1]]
    for picture in pictures:
        tifffile.imwrite(tmp_path / "a.tif", picture, append=True, metadata=None)
    for page, picture in enumerate(pictures):
        assert_array_equal(read_pixels(tmp_path / "a.tif", page=page), picture)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_subsampled_ycbcr(tmp_path, orientation):
    blocks = RNG.integers(90, 160, (8, 12, 3), np.uint8)
    colours = blocks.repeat(2, axis=0).repeat(2, axis=1)
    ycbcr = np.asarray(Image.fromarray(blocks).convert("YCbCr"))
    units = ycbcr[..., [0, 0, 0, 0, 1, 2]]  # four lumas share their two chromas
    tags = [(274, "H", 1, orientation, True)]
    tifffile.imwrite(plain := tmp_path / "plain.tif", colours, extratags=tags)
    path, strip = tmp_path / "a.tif", units.tobytes().ljust(colours.size, b"\0")
    padded = np.frombuffer(strip, np.uint8).reshape(colours.shape)
    tifffile.imwrite(path, padded, photometric="ycbcr", subsampling=(1, 1), extratags=tags)
    with tifffile.TiffFile(path, mode="r+") as tiff:
        tiff.pages[0].tags["YCbCrSubSampling"].overwrite((2, 2))
        tiff.pages[0].tags["StripByteCounts"].overwrite(units.size)
    assert_allclose(read_pixels(path).astype(int), read_pixels(plain), atol=3)


def test_a_raw_file_is_not_its_thumbnail(tmp_path):
    for name in ("a.NEF", "b.cr2", "c.arw"):
        tifffile.imwrite(tmp_path / name, GREY)
    tifffile.imwrite(tmp_path / "dng.tif", GREY, extratags=[(50706, "B", 4, (1, 4, 0, 0), True)])
    with tifffile.TiffWriter(tmp_path / "mosaic.tif") as tiff:
        tiff.write(GREY, subifds=1)
        tiff.write(BANDS[..., 0], photometric="cfa")
    assert len(list_images(tmp_path)) == 5
    for path in list_images(tmp_path):
        with pytest.raises(ValueError, match="raw file; "):
            imread(path)


def test_folders_list_every_picture_and_no_system_files(tmp_path):
    wanted = ["a.czi", "b.DCM", "c.lsm", "d.nd2", "e.ome.btf", "#3/f.jpg", "recycled/g.png"]
    systems = ["@eaDir", "$RECYCLE.BIN", "#recycle", "@Recycle", ".Trash-1000", "__MACOSX"]
    systems += ["System Volume Information", "#snapshot", "recycled/@eaDir"]
    for name in [*wanted, *(f"{folder}/a.jpg" for folder in systems)]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(bytes(200))
    assert list_images(tmp_path) == [tmp_path / name for name in wanted]
    with pytest.raises(ValueError, match="export it as TIFF"):
        imread(tmp_path / "a.czi")
