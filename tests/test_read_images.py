import imagecodecs
import numpy as np
import pytest
import tifffile
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps

import dynaclust as dc

VALUES = np.random.default_rng(0).uniform(0, 100, (20, 24, 4))
BYTES = (2.5 * VALUES).astype(np.uint8)


@pytest.fixture
def tiff(tmp_path):
    def tiff(pixels, **style):
        tifffile.imwrite(tmp_path / "a.tif", pixels, **style)
        return dc.read_image(tmp_path / "a.tif")

    return tiff


@pytest.mark.parametrize("kind", ["u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8"])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("compression", [None, "zlib", "lzw"])
def test_a_tiff_keeps_its_numbers(tiff, kind, order, compression):
    pixels = (VALUES[..., :3] - 50 * (kind[0] != "u")).astype(kind)
    style = {"byteorder": order, "compression": compression}
    assert_array_equal(tiff(pixels[..., 0], **style), pixels[..., 0], strict=True)
    assert_array_equal(tiff(pixels, photometric="rgb", **style), pixels, strict=True)
    planes = np.moveaxis(pixels, 2, 0)
    assert_array_equal(tiff(planes, photometric="rgb", planarconfig="separate", **style), pixels)


def test_white_is_zero(tiff):
    deep = (VALUES[..., 0] * 600).astype(np.uint16)
    assert_array_equal(tiff(deep, photometric="miniswhite"), 65535 - deep)
    assert_array_equal(tiff(deep > 9000, photometric="miniswhite"), 255 * (deep <= 9000))


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        ("1", "group4"),
        ("P", "packbits"),
        ("CMYK", None),
        ("RGBA", "tiff_lzw"),
        ("LA", None),
        ("YCbCr", None),
        ("RGB", "jpeg"),
    ],
)
def test_a_tiff_looks_as_it_does_in_a_viewer(tmp_path, mode, compression):
    image = Image.fromarray(BYTES if "A" in mode else BYTES[..., :3]).convert(mode)
    image.save(tmp_path / "a.tif", compression=compression)
    shown = Image.open(tmp_path / "a.tif").convert("RGBA")
    shown = Image.alpha_composite(Image.new("RGBA", shown.size, "white"), shown)
    found = np.atleast_3d(dc.read_image(tmp_path / "a.tif")).astype(int)
    assert np.abs(found - np.array(shown)[..., :3]).max() <= 1


@pytest.mark.parametrize("turn", range(1, 9))
def test_an_image_is_turned_upright(tmp_path, tiff, turn):
    image = Image.fromarray(BYTES[..., 0])
    image.getexif()[274] = turn
    image.save(tmp_path / "a.png", exif=image.getexif())
    upright = ImageOps.exif_transpose(image)
    assert_array_equal(dc.read_image(tmp_path / "a.png"), upright)
    assert_array_equal(tiff(BYTES[..., 0], extratags=[(274, "H", 1, turn)]), upright)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_png_keeps_sixteen_bits(tmp_path, channels):
    pixels = (VALUES[..., :channels] * 40).astype(np.uint16)
    expected = pixels[..., : 1 if channels < 3 else 3].copy()
    if channels in (2, 4):
        pixels[..., -1] = 65535
        pixels[0, :, -1], expected[0] = 0, 65535
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(pixels))
    assert_array_equal(dc.read_image(tmp_path / "a.png"), expected.squeeze(), strict=True)


def test_a_thumbnail_is_no_page_and_channels_are_no_colours(tmp_path, tiff):
    with tifffile.TiffWriter(tmp_path / "b.tif") as file:
        file.write(BYTES[::4, ::4, 0], subfiletype=1)
        file.write(BYTES[..., 0])
    assert_array_equal(dc.read_image(tmp_path / "b.tif"), BYTES[..., 0])
    with pytest.raises(ValueError, match="not a grey or RGB image"):
        tiff(BYTES, photometric="minisblack", planarconfig="contig")
