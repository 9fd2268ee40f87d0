import compileall
import functools
import os
import signal
import sys
import uuid
from pathlib import Path
from typing import NamedTuple

import pytest

from goishi.cli.main import main
from goishi.errors import GraphicsError

_WINDOWS_FOLDER = "WIN_PD_OVERRIDE_LOCAL_APPDATA"  # platformdirs keeps all three kinds of file there
_TESTS = Path(__file__).parent
_NEED_NO_EXACT_SOLVER = {"gtp", "meshes", "players", "records", "rules"}  # folders of tests


class Run(NamedTuple):
    status: int
    out: str
    err: str


def pytest_configure(config):
    # Each worker has one core, on which OpenBLAS's own threads would spin while they wait for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Where Python may not write bytecode, each process that a test starts would compile the sources again.
    if sys.dont_write_bytecode and not hasattr(config, "workerinput"):
        for sources in ("sim", "meshes", "shaders"):
            compileall.compile_dir(_TESTS.parent / sources, quiet=2)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Start the second worker on tests that need no exact solver, so that only the first compiles it.

    With `--dist worksteal`, each worker starts with an equal run of consecutive tests.
    """
    if hasattr(config, "workerinput"):
        second_start = len(items) // config.workerinput["workercount"]
        light = [item for item in items if item.path.parent.name in _NEED_NO_EXACT_SOLVER]
        others = [item for item in items if item.path.parent.name not in _NEED_NO_EXACT_SOLVER]
        items[:] = [*others[:second_start], *light, *others[second_start:]]


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path_factory, monkeypatch):
    """The games and the settings of the tests are not saved among the user's own."""
    # A numbered folder would take a search through all the earlier ones.
    config, data = (str(tmp_path_factory.mktemp(uuid.uuid4().hex, numbered=False)) for _ in range(2))
    monkeypatch.setenv("XDG_CONFIG_HOME", config)
    monkeypatch.setenv("XDG_DATA_HOME", data)
    monkeypatch.setenv(_WINDOWS_FOLDER, data)


@pytest.fixture(autouse=True, scope="session")
def private_cache_folder(tmp_path_factory, request):
    """Heaps and compiled shaders are not kept among the user's own. The workers of one run share them."""
    own = tmp_path_factory.getbasetemp()
    cache = (own.parent if hasattr(request.config, "workerinput") else own) / "cache"
    cache.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(cache))
        patch.setenv(_WINDOWS_FOLDER, str(cache))
        yield


@pytest.fixture(autouse=True)
def no_studio_left_over():
    """A studio that `render` keeps would outlive a test's stand-ins for OpenGL or for the scene."""
    yield
    if module := sys.modules.get("goishi.graphics.kept_studio"):
        module.close_kept_studio()


@functools.cache
def lack_of_opengl():
    """Why nothing can be drawn, as on a Windows server. On Linux that is a fault, since Mesa always can."""
    if sys.platform == "linux":
        return None
    from goishi.graphics.context import headless_context

    try:
        headless_context().release()
    except GraphicsError as error:
        return str(error)


@pytest.fixture(autouse=True, scope="session")
def skip_at_the_first_drawing_without_opengl():
    with pytest.MonkeyPatch.context() as patch:
        if reason := lack_of_opengl():
            patch.setattr("moderngl.create_context", lambda **_: pytest.skip(reason))
        yield


@pytest.fixture
def opengl():
    """For a test that draws in another process, or in an example, where it cannot be skipped."""
    if reason := lack_of_opengl():
        pytest.skip(reason)


def pytest_make_parametrize_id(val):
    """Cut a long id short. pytest puts it in a variable of the environment, whose length Windows limits."""
    return ascii(val[:60]) if isinstance(val, str | bytes) and len(val) > 1000 else None


@pytest.fixture
def goishi(capfd, tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)

    def run(*arguments):
        try:
            main([str(argument) for argument in arguments])
            status = 0
        except SystemExit as exit_:
            status = exit_.code
        return Run(status, *capfd.readouterr())

    yield run
    signal.signal(signal.SIGTERM, handler)
