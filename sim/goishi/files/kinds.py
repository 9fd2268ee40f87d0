"""The kinds of file that Goishi writes, told apart by their content."""

import re
import zipfile
from enum import Enum
from pathlib import Path

from goishi.errors import InputError
from goishi.files.reading import as_text, parse_toml

_OPENING_BYTES = 128_000
_PLACEHOLDER_BYTES = 24


class Kind(Enum):
    """A kind of file. Its value is what a message calls it."""

    PNG = "a PNG picture"
    GIF = "a GIF"
    MP4 = "an MP4 film"
    SVG = "an SVG drawing"
    PDF = "a PDF"
    OBJ = "an OBJ model"
    MTL = "an OBJ's material library"
    STL = "an STL model"
    PLY = "a PLY model"
    GLB = "a GLB model"
    THREE_MF = "a 3MF model"
    URDF = "a URDF model"
    SGF = "an SGF record"
    DIAGRAM = "a plain diagram"
    VORONOI = "a game of Voronoi Go"
    ANNOTATIONS = "a picture's annotations"
    MATERIAL = "a material file"
    TRACE = "a drop's trace"
    CONTACTS = "a table of contacts"
    MANIFEST = "a batch's manifest"
    EXPERIMENT = "a sweep's record"
    TRIALS = "a sweep's table"
    REPORT = "a sweep's report"
    PARQUET = "a Parquet table"


# Only those that always stand for one kind: a .txt or a .csv may be several.
_SUFFIXES = {
    "png": Kind.PNG, "gif": Kind.GIF, "mp4": Kind.MP4, "svg": Kind.SVG, "pdf": Kind.PDF, "obj": Kind.OBJ,
    "mtl": Kind.MTL, "stl": Kind.STL, "ply": Kind.PLY, "glb": Kind.GLB, "3mf": Kind.THREE_MF,
    "urdf": Kind.URDF, "sgf": Kind.SGF, "toml": Kind.MATERIAL, "html": Kind.REPORT, "parquet": Kind.PARQUET,
}  # fmt: skip
_MAGIC = {
    Kind.PNG: rb"\x89PNG\r\n\x1a\n",
    Kind.GIF: rb"GIF8[79]a",
    Kind.MP4: rb"....ftyp(?:iso|mp4|avc1|M4V|dash|XAVC|MSNV)",  # QuickTime, HEIC and M4A have other brands
    Kind.PDF: rb"%PDF-",
    Kind.GLB: rb"glTF[\x01\x02]\0",
    Kind.PLY: rb"ply\s+(?:format|comment) ",
    Kind.PARQUET: rb"PAR1",
}
_XML_PROLOGUE = r"(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>\s*)*+"
_COMMENTS = r"(?:#[^\n]*+\s*+)*+"
_GAME_START = r"\(\s*+(?:;\s*+)*+[A-Za-z]++\s*+\["
_DIAGRAM_LINE = r"[-+|.,·#@XOxo●○\d \t]++|(?:[A-Z] )++[A-Z]|(?:Black|White) to play"
_OPENINGS = {
    Kind.SGF: _GAME_START,
    Kind.SVG: _XML_PROLOGUE + r"<svg\b",
    Kind.URDF: _XML_PROLOGUE + r"<robot\b",
    Kind.REPORT: r"<!doctype html>.*?<title>Goishi sweep</title>",
    Kind.STL: r"solid\b[^\n]*+\s++facet\s",
    Kind.MTL: _COMMENTS + r"newmtl\s",
    Kind.OBJ: r"(?:(?:#|(?:mtllib|usemtl|o|g|s)\b)[^\n]*+\s*+)*+v\s++[-+.\d]",
    Kind.VORONOI: r'\{.*?"format"\s*:\s*"goishi-voronoi"',
    Kind.ANNOTATIONS: r'\{.*?"format"\s*:\s*"goishi-annotations"',
    Kind.EXPERIMENT: r'\{(?=.*?"format"\s*:\s*\d)(?=.*?"inputs"\s*:)',
    Kind.TRACE: r"\W?t_s\W+x_mm\W+y_mm\W+z_mm\W+qx\b",
    Kind.CONTACTS: r"\W?stone\W+other\W+x_mm\W+y_mm\W+z_mm\W+nx\b",
    Kind.MANIFEST: r"file,shape,color,material,",
    Kind.TRIALS: r"trial,condition,",
    Kind.DIAGRAM: rf"(?=.*?(?:[XOxo●○]|\. ?\.))(?:(?:{_DIAGRAM_LINE})[ \t]*+(?:[\r\n]\s*+|\Z)){{2,}}+\Z",
}
# An experiment's file may hold these too, but none of a material's other keys.
_SHARED_KEYS = {
    "version", "friction", "restitution", "tangential_restitution", "rolling_mm", "rolling_mm_per_rad_s",
    "spinning_mm", "stone_friction", "stone_restitution", "stone_tangential_restitution", "stone_rolling_mm",
    "stone_spinning_mm",
}  # fmt: skip


def kind_named(path: Path) -> Kind | None:
    """Return the kind of file that a path's suffix stands for, or None if it stands for no one kind."""
    return _SUFFIXES.get(path.suffix[1:].lower())


def is_placeholder(path: Path, kind: Kind) -> bool:
    """Return whether a file only reserves its name: it holds a word or two, and has this kind's suffix."""
    shared_suffix = {Kind.TRACE: ".csv", Kind.VORONOI: ".json", Kind.ANNOTATIONS: ".json"}.get(kind)
    is_meant = kind_named(path) is kind or path.suffix.lower() == shared_suffix
    is_short = path.stat().st_size <= _PLACEHOLDER_BYTES and len(path.read_bytes().splitlines()) == 1
    return is_meant and kind is not Kind.MATERIAL and is_short


def kind_of(path: Path) -> Kind | None:
    """Return the kind of an existing file, or None if Goishi writes nothing like it."""
    with path.open("rb") as stream:
        opening = stream.read(_OPENING_BYTES)
    # A binary STL's header may say anything, but its count of triangles gives its length.
    if path.stat().st_size == 84 + 50 * int.from_bytes(opening[80:84], "little") and b"\0" in opening[80:]:
        return Kind.STL
    if opening.startswith(b"PK") and zipfile.is_zipfile(path):
        return Kind.THREE_MF if _holds_a_model(path) else None
    for kind, magic in _MAGIC.items():
        if re.match(magic, opening, re.DOTALL):
            return kind
    text = as_text(opening).lstrip()
    for kind, pattern in _OPENINGS.items():
        if re.match(pattern, text, re.DOTALL):
            return kind
    # A game may follow a mail's header. Under another name, that could be notes which quote a game.
    if kind_named(path) is Kind.SGF and re.search(r"\(\s*+;\s*+[A-Z]++\[", text):
        return Kind.SGF
    return Kind.MATERIAL if _is_material(text) else None


def toml_table(text: str) -> dict[str, object]:
    """Return a TOML text's values by their plain keys, or no values if the text is not TOML."""
    try:
        return parse_toml(text)
    except InputError:
        return {}


def _holds_a_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(".model") for name in archive.namelist())
    except zipfile.BadZipFile:
        return False


def _is_material(text: str) -> bool:
    table = toml_table(text)
    if type(table.get("version")) is not int or any(isinstance(value, list) for value in table.values()):
        return False
    return bool(table.keys() & {"name", "base", "density_g_cm3"}) or table.keys() <= _SHARED_KEYS
