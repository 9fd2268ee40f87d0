"""Arguments reach compiled code whole, and stored machine code is used only when it is right."""

import copy
import importlib.util
import subprocess
import sys

import numpy as np
import pytest

from goishi.physics.exact import compiler, entry_points
from goishi.physics.exact.arguments import pack
from goishi.physics.exact.entry_points import EntryPoint, sources_digest

SOURCE = """
from goishi.physics.exact.marks import pasted

@pasted
def fill(argument):
    (count, scale), is_added, given, out = argument
    for row in range(given.shape[0]):
        for column in range(given.shape[1]):
            out[row, column] = scale * given[row, column] + (count if is_added else 0)
    return {factor} * (1, 2)[count % 3]
"""
GIVEN = np.arange(6, dtype=np.float32).reshape(2, 3)


def entry_point(folder, factor=10):
    """A new entry point, as a new process would have it."""
    (folder / "kernel.py").write_text(SOURCE.format(factor=factor))
    spec = importlib.util.spec_from_file_location("kernel", folder / "kernel.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return EntryPoint(module.fill)


def result(function):
    return function(((3, 0.5), True, GIVEN, np.zeros((2, 3))))


@pytest.fixture
def compilations(monkeypatch):
    calls = []
    real = compiler.compile_entry_point
    monkeypatch.setattr(compiler, "compile_entry_point", lambda *given: calls.append(1) or real(*given))
    return calls


def test_numbers_and_arrays_of_any_layout_arrive_whole(tmp_path):
    fill = entry_point(tmp_path)
    out = np.zeros((2, 3))
    assert fill((pack((-3, 0.5)), True, GIVEN, out)) == 10
    assert out.tolist() == (0.5 * GIVEN - 3).tolist()
    assert fill(((1, 2), False, np.asfortranarray(GIVEN), out[:, ::-1])) == 20
    assert out.tolist() == (2 * GIVEN[:, ::-1]).tolist()
    with pytest.raises(RuntimeError, match="fill raised"):
        fill(((2, 0.5), True, GIVEN, out))


def test_a_copy_of_a_packed_value_points_to_its_own_arrays():
    packed = pack((1.0, GIVEN))
    twin = copy.deepcopy(packed)
    assert twin.words != packed.words
    assert twin.words == pack(twin.value).words


def test_stored_code_is_used_until_it_is_damaged_or_its_source_changes(tmp_path, compilations):
    assert result(entry_point(tmp_path)) == 10
    assert result(entry_point(tmp_path)) == 10
    assert len(compilations) == 1
    (stored,) = tmp_path.glob("__pycache__/*.code")
    stored.write_bytes(stored.read_bytes()[:-9])
    assert result(entry_point(tmp_path)) == 10
    assert len(compilations) == 2
    assert result(entry_point(tmp_path, factor=700)) == 700


def test_a_read_only_installation_uses_the_users_cache_or_none(tmp_path, compilations, monkeypatch):
    (tmp_path / "__pycache__").touch()  # not a folder, which stops the superuser too
    monkeypatch.setattr(entry_points, "user_cache_folder", lambda _: tmp_path / "cache")
    assert result(entry_point(tmp_path)) == 10
    assert result(entry_point(tmp_path)) == 10
    assert len(compilations) == 1
    monkeypatch.setattr(entry_points, "user_cache_folder", lambda _: tmp_path / "__pycache__")
    assert result(entry_point(tmp_path)) == 10
    assert len(compilations) == 2


def test_a_compiled_solver_runs_without_numba():
    work = "import goishi; goishi.drop(solver='exact'); goishi.pour(into='box', count=3)"
    exec(work)
    check = f"{work}; import sys; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).split() == ["False"]


def test_the_digest_changes_with_any_module_that_is_imported_however_indirectly(tmp_path):
    (tmp_path / "laws").mkdir()
    (tmp_path / "entry.py").write_text("from goishi.kernel import (\n    step,\n)\n")
    (tmp_path / "kernel.py").write_text("def later():\n    from goishi.laws import rest\n")
    digests = []
    for name, text in (("laws/rest", "SPEED = 1"), ("unused", "SPEED = 2"), ("laws/rest", "SPEED = 2")):
        (tmp_path / f"{name}.py").write_text(text)
        digests.append(sources_digest(tmp_path / "entry.py", tmp_path))
    assert digests[0] == digests[1]
    assert digests[1] != digests[2]
