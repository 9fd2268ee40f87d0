"""How stones, trials, tables and sandboxes show themselves in Jupyter."""

import base64
import io
import sys
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from goishi.equipment.stones import StoneKind
from goishi.errors import GoishiError
from goishi.game.table import Table
from goishi.lab.drop import Trial
from goishi.library.rendering import render

# A stone rocks about eight times a second, which needs the most frames that a GIF can play.
_WOBBLE: dict[str, Any] = {"resolution": (320, 160), "fps": 50, "duration_s": 2.0, "plot": False}


def mime_bundle(thing: Any) -> dict[str, object]:
    """Return a picture or a short film of the thing, by its media type.

    It is empty where nothing can be drawn, as with no OpenGL, and the notebook then shows the repr.
    """
    if not _shows_pictures():
        return {}
    try:
        with TemporaryDirectory() as folder:
            if isinstance(thing, Trial):
                return _figure(thing, "gif", render(thing, Path(folder, "film.gif"), **_WOBBLE).read_bytes())
            return _picture(thing, Path(folder))
    except GoishiError:
        return {}


def _shows_pictures() -> bool:
    """Whether the display takes more than text. IPython in a terminal asks for a picture, and drops it."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return not shell or "text/html" in shell.display_formatter.active_types


def _picture(thing: Any, folder: Path) -> dict[str, object]:
    options: dict[str, Any] = {"resolution": (360, 180) if isinstance(thing, StoneKind) else (720, 440)}
    if isinstance(thing, Table):
        options |= {"coordinates": thing.on_grid, "mark_last": True}
    # As a JPEG the wood's grain takes a sixth of the room in the notebook's file.
    stream = io.BytesIO()
    with Image.open(render(thing, folder / "picture.png", draft=True, **options)) as picture:
        picture.save(stream, "JPEG", quality=88)
    return _figure(thing, "jpeg", stream.getvalue())


def _figure(thing: object, kind: str, data: bytes) -> dict[str, object]:
    """Return the image above the thing's repr. It is HTML, since not every front end plays a bare GIF."""
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    caption = escape(repr(thing))
    return {
        "text/html": f'<img src="{source}" alt="{caption}"><pre style="white-space: pre-wrap">{caption}</pre>'
    }
