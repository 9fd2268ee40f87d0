"""The clone and its virtual environment. Python 3.6 must be able to run this file."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv"
LOCK = ROOT / ".venv.lock"
PROGRAMS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
VENV_PYTHON = PROGRAMS / ("python.exe" if sys.platform == "win32" else "python")
