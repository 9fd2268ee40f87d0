"""What a command did to the folder that it ran in."""

from pathlib import Path


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and path.name != ".lock"}


def assert_refused(goishi, command, cause):
    """It ends with one line that gives the cause, and no file has come, gone or changed."""
    before = contents()
    run = goishi(*command.split())
    lines = [line for line in run.err.splitlines() if "warning" not in line]
    assert run.status == 2, run.err
    assert run.out == "", run.err
    assert len(lines) == 1, run.err
    assert cause in run.err, run.err
    assert contents() == before
