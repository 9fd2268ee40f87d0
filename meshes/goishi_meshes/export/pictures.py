"""Textures, as pictures and as files."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from goishi_meshes.export.seal import seal_of
from goishi_meshes.model import Surface


@lru_cache(maxsize=32)
def picture(surface: Surface) -> Image.Image:
    return Image.fromarray(surface.paint()[::-1])


@lru_cache(maxsize=32)
def png(surface: Surface) -> bytes:
    stream, notes = io.BytesIO(), PngInfo()
    notes.add_text("Comment", seal_of(picture(surface).tobytes()))
    # Grain hardly compresses: zlib's usual level takes over twice as long, to save 3%.
    picture(surface).save(stream, "PNG", pnginfo=notes, compress_level=3)
    return stream.getvalue()


@lru_cache(maxsize=32)
def jpeg(surface: Surface) -> bytes:
    """A texture for packing into a model. Wood takes about a quarter of its PNG's room."""
    return _as_jpeg(picture(surface), quality=93)


@lru_cache(maxsize=32)
def relief_jpegs(surface: Surface) -> tuple[bytes, bytes]:
    """Return a surface's normal map, whose red is along u and green along v, and its roughness map."""
    assert surface.relief
    heights_mm, roughness, (width_mm, height_mm) = surface.relief()
    up_rows, along_rows = np.gradient(heights_mm, height_mm, width_mm)
    normals = np.dstack([-along_rows, -up_rows, np.ones_like(heights_mm)])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    normal_map, roughness_map = (
        Image.fromarray(np.rint(255 * np.clip(shares[::-1], 0, 1)).astype(np.uint8))
        for shares in (0.5 + 0.5 * normals, roughness)
    )
    return _as_jpeg(normal_map, quality=93), _as_jpeg(roughness_map, quality=75)


def _as_jpeg(image: Image.Image, quality: int) -> bytes:
    stream = io.BytesIO()
    image.save(stream, "JPEG", quality=quality, subsampling=0, optimize=True)
    return stream.getvalue()


def is_untouched(data: bytes) -> bool:
    """Whether a PNG file is a texture whose pixels are as they were sealed."""
    try:
        old = Image.open(io.BytesIO(data))
        return old.info.get("Comment") == seal_of(old.tobytes())
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return False
