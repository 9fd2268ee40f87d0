"""`goishi serve`: one JSON request on each line, and one answer to each. docs/serve.md is the reference."""

import codecs
import json
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from goishi.errors import GoishiError, IllegalMoveError, InputError
from goishi.files.ledger import command_ledger, current_ledger
from goishi.serve.games import Games
from goishi.serve.requests import COMMANDS

MAX_LINE_BYTES = 1_000_000
_NAMING_FILES = ("path", "annotations")  # the fields in which a request may name a file to write


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    """Answer each request in order, until the input ends."""
    games = Games()
    with command_ledger(()):  # a file that one request opens is an input for all that follow
        for line in _lines(requests):
            answers.write(_answer(line, games).encode() + b"\n")
            answers.flush()


def _lines(requests: BinaryIO) -> Iterator[bytes | None]:
    """Yield each line that is not blank, or None for one that is too long, which is never held whole."""
    while line := requests.readline(MAX_LINE_BYTES + 1):
        if len(line) > MAX_LINE_BYTES and not line.endswith(b"\n"):
            while (rest := requests.readline(MAX_LINE_BYTES)) and not rest.endswith(b"\n"):
                pass
            yield None
        elif line := line.removeprefix(codecs.BOM_UTF8).strip():
            yield line


def _answer(line: bytes | None, games: Games) -> str:
    request_id = None
    try:
        if line is None:
            raise InputError(f"the line is longer than the limit of {MAX_LINE_BYTES:,} bytes")
        fields = msgspec.json.decode(line, type=dict[str, Any])
        if type(fields.get("id")) not in (str, int, float):
            raise InputError("a request needs an `id`: a string or a number")
        request_id = fields.pop("id")
        name = fields.pop("cmd", None)
        if not isinstance(name, str) or name not in COMMANDS:
            raise InputError(f"`cmd` must be one of {', '.join(COMMANDS)}")
        known = [field.encode_name for field in msgspec.structs.fields(COMMANDS[name])]
        unknown = [field for field in fields if field not in known]
        if unknown:
            raise InputError(f"unknown field `{unknown[0][:30]}`; {name} takes {', '.join(known)}")
        for path in map(fields.get, _NAMING_FILES):
            if isinstance(path, str):
                current_ledger().note_output(Path(path))
        result = msgspec.convert(fields, COMMANDS[name]).run(games)
        return json.dumps({"id": request_id, "ok": True, **result}, allow_nan=False)
    except IllegalMoveError as error:
        return _refusal(request_id, "illegal", str(error))
    except (GoishiError, OSError, ValueError, OverflowError, RecursionError, msgspec.DecodeError) as error:
        return _refusal(request_id, "invalid", str(error))
    except Exception as error:  # a fault in one request must not end the other games
        traceback.print_exc()
        return _refusal(request_id, "internal", repr(error))


def _refusal(request_id: object, kind: str, reason: str) -> str:
    return json.dumps({"id": request_id, "error": reason[:1000], "kind": kind})
