"""PNG, JPEG and TIFF images in, and label images out."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from dynaclust.base.arrays import Integers
from dynaclust.base.atomic import check_writable, replacing
from dynaclust.base.palette import cluster_colours
from dynaclust.files import limits
from dynaclust.files.arrays import as_npy
from dynaclust.files.opening import AnyPath, naming, rereadable

Pixels = NDArray[Any]

_FORMATS = {".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF", ".npy": "NumPy"}
_WHITE_IS_ZERO, _GREY, _RGB = range(3)
_ORIENTATION = 274  # The tag, in TIFF and EXIF alike.
logging.getLogger("tifffile").addHandler(logging.NullHandler())  # Its faults reach us as errors.


def read_image(path: AnyPath, page: int | None = None) -> Pixels:
    """Rows x columns for grey, or rows x columns x 3 for colour, at the file's own depth.

    The image is upright as a viewer shows it, with any transparent part on white. A stack needs
    a `page`, counted from 1.
    """
    with naming(path), rereadable(path) as file, file.open("rb") as stream:
        start = stream.read(26)
        try:
            with warnings.catch_warnings(action="ignore"):
                tiff = start.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"))
                pixels, turn = (
                    _tiff(file, page) if tiff else _picture(file, page, start[24:25] == b"\x10")
                )
        except Image.DecompressionBombError:
            raise ValueError(f"this is above the limit of {limits.MAX_PIXELS:,} pixels") from None
        except UnidentifiedImageError:
            raise ValueError("this is not a PNG, JPEG or TIFF image of a known kind") from None
        except Exception as error:  # Decoders fail in every way on a damaged file.
            if type(error) in (ValueError, MemoryError):
                raise
            raise ValueError(f"the image is damaged or cut short ({error})") from None
    pixels = pixels.swapaxes(0, 1) if turn in (5, 6, 7, 8) else pixels
    pixels = pixels[:: -1 if turn in (3, 4, 7, 8) else 1, :: -1 if turn in (2, 3, 6, 7) else 1]
    grey = pixels.shape[2] == 1 or (pixels == pixels[..., :1]).all()
    return np.ascontiguousarray(pixels[..., 0] if grey else pixels)


def _page_index(page: int | None, pages: int) -> int:
    if (page is None and pages > 1) or not 1 <= (1 if page is None else page) <= pages:
        raise ValueError(f"the image has {pages} page(s); choose one with --page")
    return (page or 1) - 1


def _picture(path: Path, page: int | None, deep: bool = False) -> tuple[Pixels, int | None]:
    """The pixels, with a third axis for the channels, and how they are to be turned."""
    with Image.open(path, formats=["PNG", "JPEG", "TIFF"]) as image:
        # A camera's JPEG may carry previews as further frames.
        image.seek(_page_index(page, 1 if image.format == "MPO" else getattr(image, "n_frames", 1)))
        limits.require_at_most(image.width * image.height, limits.MAX_PIXELS, "pixels")
        if image.format == "PNG" and deep:  # Pillow would keep 8 of the 16 bits of most kinds.
            from imagecodecs import png_decode

            pixels = png_decode(path.read_bytes())
        else:
            mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
            pixels = np.array(image.convert(mode + "A" * image.has_transparency_data))
        turn = image.getexif().get(_ORIENTATION)
    pixels = np.atleast_3d(pixels)
    return pixels if pixels.shape[2] % 2 else _on_white(pixels, np.iinfo(pixels.dtype).max), turn


def _tiff(path: Path, page: int | None) -> tuple[Pixels, int | None]:
    import tifffile

    with tifffile.TiffFile(path) as file:
        pages = [each.aspage() for each in file.pages]
        pages = [each for each in pages if not each.is_reduced and not each.is_mask] or [pages[0]]
        if (file.imagej_metadata or {}).get("images", 1) > len(pages):
            raise ValueError("this ImageJ stack lists only its first page; save the page alone")
        tiff: Any = pages[_page_index(page, len(pages))]
        if tiff.photometric not in (_WHITE_IS_ZERO, _GREY, _RGB):  # A palette, inks and the like.
            return _picture(path, tiff.index + 1)
        alpha = tiff.extrasamples[0] if tiff.extrasamples else 0  # 1 if colours include it.
        colours = 3 if tiff.photometric == _RGB else tiff.samplesperpixel - bool(alpha)
        if colours not in (1, 3) or tiff.imagedepth > 1 or tiff.dtype.kind == "c":
            raise ValueError(
                f"this is a {tiff.shape} array of {tiff.dtype}, not a grey or RGB image"
            )
        limits.require_at_most(
            tiff.size // min(tiff.samplesperpixel, 4), limits.MAX_PIXELS, "pixels"
        )
        if max(np.add(tiff.dataoffsets, tiff.databytecounts)) > file.filehandle.size:
            raise EOFError("its pixels are not all there")
        planes, turn = tiff.asarray(squeeze=False)[:, 0], tiff.tags.valueof(_ORIENTATION)
    pixels = np.concatenate(planes, axis=-1)[..., : colours + bool(alpha)]
    whites = {"b": 255, "f": 1.0, "i": 2 ** (tiff.bitspersample - 1) - 1}
    white = whites.get(kind := pixels.dtype.kind, 2**tiff.bitspersample - 1)
    pixels = pixels * np.uint8(255) if kind == "b" else pixels
    if tiff.photometric == _WHITE_IS_ZERO:
        pixels[..., 0] = (-1 if kind == "i" else white) - pixels[..., 0]
    return _on_white(pixels, white, alpha == 1) if alpha else pixels, turn


def _on_white(pixels: Pixels, white: float, multiplied: bool = False) -> Pixels:
    """The last channel is alpha."""
    colour, alpha = pixels[..., :-1], pixels[..., -1:] / np.float32(white)
    laid = np.minimum(colour * (1 if multiplied else alpha) + white * (1 - alpha), white)
    laid = laid if pixels.dtype.kind == "f" else laid.round()
    return np.where(alpha == 1, colour, laid.astype(pixels.dtype))


def check_label_image(path: Path) -> None:
    check_writable(path)
    if path.suffix.lower() not in _FORMATS:
        raise ValueError(f"{path}: a label image must be .png, .tif or .npy, which lose nothing")


def write_label_image(labels: Integers, path: Path) -> None:
    """Each pixel holds its label. A PNG of up to 256 labels also has a palette to show them."""
    kind, count = _FORMATS[path.suffix.lower()], int(labels.max()) + 1
    with replacing(path) as draft, draft.open("wb") as file:
        if kind == "NumPy":
            file.write(as_npy(labels))
        elif kind == "TIFF":
            Image.fromarray(labels.astype(np.int32)).save(file, kind, compression="tiff_lzw")
        elif count <= 256:
            image = Image.fromarray(labels.astype(np.uint8))
            image.putpalette((cluster_colours(count) * 255).round().astype(np.uint8).tobytes())
            image.save(file, kind)
        else:
            limits.require_at_most(count, 1 << 16, "segments in a PNG (try .tif)")
            Image.fromarray(labels.astype(np.uint16)).save(file, kind)
