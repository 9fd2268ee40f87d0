"""Files in .venv that record each finished step of the set-up, and the state in which it was finished."""

from pathlib import Path

from .places import VENV


def is_done(step: str, state: str) -> bool:
    stamp = VENV / f"{step}.stamp"
    return stamp.exists() and stamp.read_bytes() == ascii(state).encode()


def mark_done(step: str, state: str) -> None:
    (VENV / f"{step}.stamp").write_bytes(ascii(state).encode())


def all_stamps() -> list[Path]:
    """Return every stamp. There is at least one in any .venv that the set-up has made or used."""
    return [*VENV.glob("*requirements*.txt.stamp"), *VENV.glob("python.stamp")]
