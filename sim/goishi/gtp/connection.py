"""A conversation with an engine's process, in GTP as engines really speak it."""

import contextlib
import io
import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from subprocess import PIPE
from typing import Any, NoReturn

from goishi.errors import EngineError
from goishi.records.tree import printable

_LONGEST_LINE = 10_000
_MOST_LINES = 5_000  # in one reply, with any noise before it
_MOST_TIMEOUTS_TO_START = 30  # KataGo's first start tunes itself for many minutes, and says so as it goes
_REPLY = re.compile(r"([=?])[0-9]*(?:\s(.*))?")


class RefusedError(EngineError):
    """The engine answered a command with a failure, and is still running."""


class GtpConnection:
    def __init__(self, arguments: list[str], timeout_s: float) -> None:
        self._label, self._timeout_s = Path(arguments[0]).name, timeout_s
        if any("\0" in argument for argument in arguments):
            raise EngineError("an engine's command cannot hold a null character")
        # Debian keeps GNU Go in a folder that is not on every PATH.
        program = shutil.which(arguments[0]) or shutil.which(arguments[0], path="/usr/games") or arguments[0]
        try:
            # In a group of its own, Ctrl-C does not reach it, and its children can be ended with it.
            self._process = subprocess.Popen(
                [program, *arguments[1:]],
                stdin=PIPE,
                stdout=PIPE,
                stderr=PIPE,
                bufsize=0,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise EngineError(f"cannot start the engine {arguments[0]!r}: {error.strerror}") from error
        self._lines: queue.Queue[str | None] = queue.Queue(2 * _MOST_LINES)
        self._last_error, self._heard_at, self._has_answered = "", 0.0, False
        self._closed = threading.Lock()
        self._error_reader = threading.Thread(target=self._read_errors, daemon=True)
        self._error_reader.start()
        threading.Thread(target=self._read_replies, daemon=True).start()

    def ask(self, command: str) -> str:
        """Return the reply to a command. Raises RefusedError for a failure, or EngineError for no reply."""
        with contextlib.suppress(OSError, ValueError):  # if it has died, the missing reply says so
            self._send(command)
        asked_at, reply, body = time.monotonic(), None, []
        for _ in range(_MOST_LINES):
            if (line := self._next_line(command, asked_at)) is None:
                self._lines.put(None)
                self._error_reader.join(0.5)
                self.fail(f"stopped at {command!r}{self._last_words}")
            if not reply:
                reply = _REPLY.fullmatch(line)
            elif line:
                body.append(line)
            else:
                text, self._has_answered = " ".join([reply[2] or "", *body]).strip(), True
                if reply[1] == "?":
                    raise RefusedError(f"the engine {self._label} refused {command!r}: {text[:200]}")
                return text
        return self.fail(f"babbles: {_MOST_LINES:,} lines came with no answer to {command!r}")

    def fail(self, what: str) -> NoReturn:
        """End the engine's process, and raise an EngineError that says what it did."""
        self.close()
        raise EngineError(f"the engine {self._label} {what}")

    def close(self) -> None:
        if not self._closed.acquire(blocking=False):
            return
        with contextlib.suppress(OSError, subprocess.TimeoutExpired):
            self._send("quit")
            self._process.wait(0.5)
        with contextlib.suppress(OSError):
            if sys.platform != "win32":
                os.killpg(self._process.pid, signal.SIGKILL)
            elif self._process.poll() is None:  # with its children, since it may be only a batch file
                command = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
                subprocess.run(command, capture_output=True, check=False)
        self._process.kill()
        self._process.wait()

    @property
    def _last_words(self) -> str:
        return f", saying: {self._last_error}" if self._last_error else ""

    def _next_line(self, command: str, asked_at: float) -> str | None:
        """The next line of output, or None at its end. Raises EngineError once the command's time is up."""
        while True:
            with contextlib.suppress(queue.Empty):
                return self._lines.get(timeout=max(self._deadline(asked_at) - time.monotonic(), 0))
            if time.monotonic() >= (deadline := self._deadline(asked_at)):
                lacks_mode = "gnugo" in self._label.lower() and not self._has_answered
                hint = "GNU Go needs --mode gtp" if lacks_mode else "--engine-timeout allows longer"
                waited = f"{round(deadline - asked_at, 1):g} s"
                self.fail(f"did not answer {command!r} within {waited}{self._last_words}; {hint}")

    def _deadline(self, asked_at: float) -> float:
        """Until an engine first answers, each line on its standard error starts its time again."""
        since = asked_at if self._has_answered else max(asked_at, self._heard_at)
        return min(since + self._timeout_s, asked_at + _MOST_TIMEOUTS_TO_START * self._timeout_s)

    def _send(self, command: str) -> None:
        assert self._process.stdin
        self._process.stdin.write(f"{command}\n".encode())

    def _read_replies(self) -> None:
        with contextlib.suppress(queue.Full):
            for line in _lines_of(self._process.stdout):
                self._lines.put_nowait(line)
            self._lines.put_nowait(None)

    def _read_errors(self) -> None:
        """Drain standard error, since an engine blocks once that is full, and keep its last line."""
        for line in _lines_of(self._process.stderr):
            self._last_error, self._heard_at = line[:200] or self._last_error, time.monotonic()


def _lines_of(stream: Any) -> Iterator[str]:
    with io.BufferedReader(stream) as buffered:
        while line := buffered.readline(_LONGEST_LINE):
            yield printable(line.decode(errors="replace").encode()).strip()
