"""Makes the command line behave on Windows as it does elsewhere."""

import glob
import io
import os
import re
import signal
import sys

NO_COMMAND = "no command"  # the context's object when `goishi` is given none


def write_utf_8() -> None:
    """Make redirected output UTF-8 with plain line ends, and let no letter stop a terminal's."""
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if stream.isatty():
            stream.reconfigure(errors="backslashreplace")
        else:
            # A file's name that is not valid Unicode goes out as its own bytes, for the next program to open.
            errors = "surrogateescape" if stream is sys.stdout else "backslashreplace"
            stream.reconfigure(encoding="utf-8", errors=errors, newline="\n")


def typed_arguments() -> list[str]:
    """The program's arguments, with the `*`, `?` and `~/` expanded that Windows' shells leave alone."""
    if sys.platform != "win32":
        return sys.argv[1:]
    return [name for argument in sys.argv[1:] for name in _expanded(argument)]


def _expanded(argument: str) -> list[str]:
    if re.match(r"~[/\\]", argument):
        argument = os.path.expanduser(argument)  # noqa: PTH111
    if not {"*", "?"} & set(argument):
        return [argument]
    # Brackets are plain letters there, as in a browser's `game[1].sgf`.
    return sorted(glob.glob(argument.replace("[", "[[]"))) or [argument]  # noqa: PTH207


def unwind_when_ended() -> None:
    """Let a request to end unwind as Ctrl-C does, which removes half-written files and stops the workers."""
    for number in (signal.SIGTERM, getattr(signal, "SIGBREAK", signal.SIGTERM)):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
