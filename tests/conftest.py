import functools
import os
import signal
import sys
from typing import NamedTuple

import pytest

from goishi.cli.main import main
from goishi.errors import GraphicsError

_WINDOWS_FOLDER = "WIN_PD_OVERRIDE_LOCAL_APPDATA"  # platformdirs keeps all three kinds of file there


class Run(NamedTuple):
    status: int
    out: str
    err: str


def pytest_configure():
    """Each worker has one core, on which OpenBLAS's own threads would spin while they wait for each other."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path_factory, monkeypatch):
    """The games and the settings of the tests are not saved among the user's own."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
    monkeypatch.setenv("XDG_DATA_HOME", data := str(tmp_path_factory.mktemp("data")))
    monkeypatch.setenv(_WINDOWS_FOLDER, data)


@pytest.fixture(autouse=True, scope="session")
def private_cache_folder(tmp_path_factory):
    """Heaps that the tests settle are not kept among the user's own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", cache := str(tmp_path_factory.mktemp("cache")))
        patch.setenv(_WINDOWS_FOLDER, cache)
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
