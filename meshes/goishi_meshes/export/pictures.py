import io
from functools import lru_cache

from PIL import Image

from goishi_meshes.model import Surface


@lru_cache(maxsize=32)
def picture(surface: Surface) -> Image.Image:
    return Image.fromarray(surface.paint()[::-1])


@lru_cache(maxsize=32)
def png(surface: Surface) -> bytes:
    stream = io.BytesIO()
    picture(surface).save(stream, "PNG")
    return stream.getvalue()
