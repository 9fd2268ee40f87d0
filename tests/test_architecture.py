import ast
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Each may import only from those before it, and from none that it is kept apart from.
LAYERS = [
    "errors", "workers", "files", "core", "equipment", "typed_values", "appearance", "clips", "rules",
    "records", "physics", "audio", "graphics", "players", "gtp", "hand", "lab", "game", "exporting", "video",
    "library", "viewer", "serve", "cli",
]  # fmt: skip
APART = {
    "physics": {"rules", "records"},
    "audio": {"rules", "records", "physics"},
    "graphics": {"rules", "records", "physics"},
    "players": {"physics", "audio", "graphics"},
    "hand": {"rules", "records", "audio", "graphics", "players", "gtp"},
    "game": {"audio", "graphics"},
    "lab": {"rules", "records", "audio", "graphics", "players", "gtp", "hand"},
    "viewer": {"physics"},
    "serve": {"physics"},
}


@cache
def imports_and_calls(path):
    nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom | ast.Call)]


def imports(path):
    for node in imports_and_calls(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", [layer for layer in LAYERS if (ROOT / "sim/goishi" / layer).is_dir()])
def test_imports_point_one_way(layer):
    allowed = set(LAYERS[: LAYERS.index(layer) + 1]) - APART.get(layer, set())
    used = {
        name
        for path in (ROOT / "sim/goishi" / layer).rglob("*.py")
        for name in imports(path)
        if name.startswith("goishi.")
    }
    assert used
    assert {name.split(".")[1] for name in used} <= allowed


def test_meshes_need_no_physics_or_opengl():
    used = {name.split(".")[0] for path in (ROOT / "meshes").rglob("*.py") for name in imports(path)}
    assert "numpy" in used
    assert not used & {"goishi", "pybullet", "moderngl", "pyglet"}


def test_no_module_imports_itself_through_others():
    modules = {
        ".".join(path.relative_to(ROOT / root).with_suffix("").parts): path
        for root in ("sim", "meshes")
        for path in (ROOT / root).rglob("[a-z]*.py")
    }
    uses = {name: set(imports(path)) & modules.keys() for name, path in modules.items()}
    assert len(list(TopologicalSorter(uses).static_order())) == len(modules) > 100


def test_every_package_has_its_layer():
    assert {path.stem for path in (ROOT / "sim/goishi").glob("[a-z]*") if path.suffix != ".typed"} == set(
        LAYERS
    )


def test_only_one_file_imports_the_agpl_rules():
    sources = (
        path for folder in ("sim", "meshes", "shaders", "scripts") for path in (ROOT / folder).rglob("*.py")
    )
    users = [path.relative_to(ROOT).as_posix() for path in sources if "voronoi_go" in set(imports(path))]
    assert users == ["sim/goishi/rules/voronoi/game.py"]


def test_only_the_engine_speaks_to_pybullet():
    users = {
        path.name
        for path in (ROOT / "sim").rglob("*.py")
        if {"pybullet", "goishi.physics.bullet.quiet_import"} & set(imports(path))
    }
    assert users == {"quiet_import.py", "engine.py"}


def writes_a_file(call):
    name = getattr(call.func, "attr", getattr(call.func, "id", ""))
    words = [node.value for node in (*call.args, *(k.value for k in call.keywords)) if hasattr(node, "value")]
    if name == "open":
        to_stream = call.args and getattr(call.args[0], "id", "") == "stream"
        return not to_stream and any(re.fullmatch(r"[rbt]*[wax+][bt+]*", str(word)) for word in words)
    if ast.unparse(call.func) in ("export", "goishi.export"):  # Goishi's own, where trimesh's is a method
        return False
    if name in ("savefig", "savetxt", "export", "tofile"):
        return bool(call.args) and getattr(call.args[0], "id", "") not in ("stream", "text")
    if name == "replace":  # a path's takes one argument, and a string's two
        return isinstance(call.func, ast.Attribute) and len(call.args) == 1 and not call.keywords
    return name in ("write_text", "write_bytes", "rename", "unlink", "copyfile", "rmtree")


def test_files_are_written_only_through_the_rule_on_replacing_them():
    writers = {
        path.relative_to(ROOT / root).as_posix()
        for root in ("sim", "meshes")
        for path in (ROOT / root).rglob("*.py")
        for node in imports_and_calls(path)
        if isinstance(node, ast.Call) and writes_a_file(node)
    }
    assert writers == {
        "goishi/files/drafts.py",
        "goishi/files/writing.py",
        "goishi/lab/sweep/folder.py",  # appends to the unfinished table of a folder that it has claimed
        "goishi/viewer/games/autosave.py",  # its markers, in Goishi's own data folder
        "goishi/physics/bullet/quiet_import.py",  # the null device
    }
