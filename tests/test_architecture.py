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


MODULES = {
    ".".join(path.relative_to(ROOT / root).with_suffix("").parts).removesuffix(".__init__"): path
    for root in ("sim", "meshes")
    for path in (ROOT / root).rglob("*.py")
}


@cache
def nodes_of(path):
    return list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


# Each public name stands for the module from which the top package loads it on first use.
PUBLIC = {
    f"goishi.{alias.name}": f"goishi.{node.module}"
    for node in nodes_of(ROOT / "sim/goishi/__init__.pyi")
    if isinstance(node, ast.ImportFrom)
    for alias in node.names
}


def imports(path):
    """Every name that a file imports: at its top, in a function, by a string or through the top package."""
    for node in nodes_of(path):
        yield from (PUBLIC.get(name, name) for name in names_in(node))


def names_in(node):
    match node:
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module, names):
            return [module, *(f"{module}.{alias.name}" for alias in names)]
        case ast.Attribute(ast.Name("goishi"), name):
            return [f"goishi.{name}"]
        case ast.Constant(str(text)) if text.partition(":")[0] in MODULES or text in PUBLIC:
            return [text.partition(":")[0]]
    return []


def layers_used(paths):
    return {name.split(".")[1] for path in paths for name in imports(path) if name.startswith("goishi.")}


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    allowed = set(LAYERS[: LAYERS.index(layer) + 1]) - APART.get(layer, set())
    paths = [path for name, path in MODULES.items() if name.split(".")[:2] == ["goishi", layer]]
    assert paths
    assert layers_used(paths) <= allowed


@pytest.mark.parametrize(
    "line",
    [
        "import goishi.library.notebook",
        "from goishi import library",
        "def late():\n    from goishi.library.rendering import render",
        "import_module('goishi.library.notebook')",
        "lazy_loader.load('goishi.library')",
        "pkgutil.resolve_name('goishi.library.rendering:render')",
        "from goishi import render",
        "import goishi\ngoishi.render",
    ],
)
def test_every_form_of_import_is_seen(tmp_path, line):
    (tmp_path / "module.py").write_text(line)
    assert layers_used([tmp_path / "module.py"]) == {"library"}


def test_no_import_is_relative_or_has_a_name_that_is_put_together():
    assert not [
        name for name, path in MODULES.items() for node in nodes_of(path) if getattr(node, "level", 0)
    ]
    pieces = {
        f"{name}: {node.value}"
        for name, path in MODULES.items()
        for node in nodes_of(path)
        if isinstance(node, ast.Constant) and re.fullmatch(r"goishi\.(\w+\.)*", str(node.value))
    }
    assert not pieces


def test_meshes_need_no_physics_or_opengl():
    used = {name.split(".")[0] for path in (ROOT / "meshes").rglob("*.py") for name in imports(path)}
    assert "numpy" in used
    assert not used & {"goishi", "pybullet", "moderngl", "pyglet"}


def test_no_module_imports_itself_through_others():
    # The top package comes before any module, and uses the library only once a name of that is asked for.
    modules = MODULES.keys() - {"goishi"}
    uses = {name: set(imports(MODULES[name])) & modules - {name} for name in modules}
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
        for node in nodes_of(path)
        if isinstance(node, ast.Call) and writes_a_file(node)
    }
    assert writers == {
        "goishi/files/drafts.py",
        "goishi/files/writing.py",
        "goishi/lab/sweep/folder.py",  # appends to the unfinished table of a folder that it has claimed
        "goishi/viewer/games/autosave.py",  # its markers, in Goishi's own data folder
        "goishi/physics/bullet/quiet_import.py",  # the null device
    }
