"""Mesa forgives GLSL that other drivers refuse, so Khronos's reference compiler reads every program."""

import shutil
import subprocess
from pathlib import Path

import pytest

import goishi_shaders
from goishi.graphics.resources import SHARED_SHADERS

FOLDER = Path(goishi_shaders.__file__).parent
ON_SOLIDS = {"board", "cloth", "floor", "glass", "skin", "wood"}


@pytest.mark.skipif(not shutil.which("glslangValidator"), reason="needs glslang-tools")
@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.frag")))
def test_each_program_is_strict_glsl_330(name, tmp_path):
    vertex = name if (FOLDER / f"{name}.vert").exists() else "solid" if name in ON_SOLIDS else "screen"
    files = [f"{vertex}.vert", f"{name}.frag"]
    for preamble in ["", "#define SMOOTH_RIMS"] if name.startswith("stone") else [""]:
        for file in files:
            source = goishi_shaders.source(*SHARED_SHADERS, file, preamble=preamble)
            (tmp_path / file).write_text(source, encoding="utf-8")
        run = subprocess.run(["glslangValidator", "-l", *files], cwd=tmp_path, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout
