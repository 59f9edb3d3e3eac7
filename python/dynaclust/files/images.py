"""PNG, JPEG and TIFF images in, and label images out."""

import sys
import warnings
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps, UnidentifiedImageError

from dynaclust.base.arrays import Integers
from dynaclust.base.atomic import check_writable, replacing
from dynaclust.base.palette import cluster_colours
from dynaclust.files import limits
from dynaclust.files.opening import AnyPath, naming, rereadable

_FORMATS = {".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF", ".npy": "NumPy"}
_OTHER_BYTE_ORDER = {
    "RGB;16B": "RGB;16L",
    "RGB;16L": "RGB;16B",
    "RGB;16N": "RGB;16B" if sys.byteorder == "little" else "RGB;16L",
}
_BITS, _PLANES, _SAMPLE_FORMAT = 258, 284, 339  # TIFF tags.
_DEEP_GREY = ("I", "I;16", "I;16L", "I;16B", "F")


def read_image(path: AnyPath, page: int | None = None) -> NDArray[Any]:
    """Rows x columns for grey, or rows x columns x 3 for colour, at the file's own depth.

    The image is upright as a viewer shows it, with any transparent part on white. A stack needs
    a `page`, counted from 1.
    """
    with naming(path), rereadable(path) as name, name.open("rb") as file:
        try:
            with warnings.catch_warnings(action="ignore"):
                return _decoded(file, page)
        except Image.DecompressionBombError:
            raise ValueError(f"this is above the limit of {limits.MAX_PIXELS:,} pixels") from None
        except UnidentifiedImageError:
            raise ValueError("this is not a PNG, JPEG or TIFF image of a known kind") from None
        except (OSError, SyntaxError, EOFError, TypeError) as error:
            raise ValueError(f"the image is damaged or cut short ({error})") from None


def _decoded(file: IO[bytes], page: int | None) -> NDArray[Any]:
    image = _open(file, page)
    low_tiles = _tiles_of_low_bytes(image)
    pixels = _pixels(ImageOps.exif_transpose(image))
    if image.mode == "I" and getattr(image, "tag_v2", {}).get(_SAMPLE_FORMAT) != (2,):
        pixels = pixels.view(np.uint32)  # Pillow has only signed 32-bit integers.
    if low_tiles:
        image = _open(file, page)
        image.tile = low_tiles
        pixels = pixels.astype(np.uint16) << 8 | _pixels(ImageOps.exif_transpose(image))
    grey_as_colour = pixels.ndim == 3 and (pixels == pixels[..., :1]).all()
    return pixels[..., 0].copy() if grey_as_colour else pixels


def _open(file: IO[bytes], page: int | None) -> ImageFile.ImageFile:
    image = Image.open(file, formats=["PNG", "JPEG", "TIFF"])
    limits.require_at_most(image.width * image.height, limits.MAX_PIXELS, "pixels")
    # A camera's JPEG may carry previews as further frames.
    pages = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    if (page is None and pages > 1) or (page is not None and not 1 <= page <= pages):
        raise ValueError(f"the image has {pages} page(s); choose one with --page")
    image.seek((page or 1) - 1)
    limits.require_at_most(image.width * image.height, limits.MAX_PIXELS, "pixels")
    tags = getattr(image, "tag_v2", {})
    if image.mode == "RGB" and tags.get(_PLANES) == 2 and 16 in tags.get(_BITS, ()):
        # Pillow would take each 16-bit sample for two pixels.
        raise ValueError("16-bit colour in separate planes cannot be read; save it interleaved")
    return image


def _tiles_of_low_bytes(image: ImageFile.ImageFile) -> list[Any]:
    """Pillow keeps only the high bytes of 16-bit colour, which ruins a 12-bit camera's picture.

    Told the wrong byte order, it gives the low ones. Any other image has no such tiles.
    """
    tiles = []
    for tile in image.tile:
        mode, *rest = tile.args if isinstance(tile.args, tuple) else (tile.args,)
        if mode not in _OTHER_BYTE_ORDER:
            return []
        tiles.append(tile._replace(args=(_OTHER_BYTE_ORDER[mode], *rest)))
    return tiles


def _pixels(image: Image.Image) -> NDArray[Any]:
    if image.mode in _DEEP_GREY:
        pixels = np.asarray(image)
        return pixels.astype(pixels.dtype.newbyteorder("="))
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.array(image.convert(mode))


def check_label_image(path: Path) -> None:
    check_writable(path)
    if path.suffix.lower() not in _FORMATS:
        raise ValueError(f"{path}: a label image must be .png, .tif or .npy, which lose nothing")


def write_label_image(labels: Integers, path: Path) -> None:
    """Each pixel holds its label. A PNG of up to 256 labels also has a palette to show them."""
    kind, count = _FORMATS[path.suffix.lower()], int(labels.max()) + 1
    with replacing(path) as draft, draft.open("wb") as file:
        if kind == "NumPy":
            np.save(file, labels)
        elif kind == "TIFF":
            Image.fromarray(labels.astype(np.int32)).save(file, kind, compression="tiff_lzw")
        elif count <= 256:
            image = Image.fromarray(labels.astype(np.uint8))
            image.putpalette((cluster_colours(count) * 255).round().astype(np.uint8).tobytes())
            image.save(file, kind)
        else:
            limits.require_at_most(count, 1 << 16, "segments in a PNG (try .tif)")
            Image.fromarray(labels.astype(np.uint16)).save(file, kind)
