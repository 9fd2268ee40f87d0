"""Reading with a limit, and turning bytes into text. Whatever is read here is noted as an input."""

import codecs
import io
import re
import tomllib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO

import chardet
import webencodings
from webencodings import Encoding

from goishi.errors import InputError
from goishi.files.ledger import current_ledger

_OPENING_BYTES = 200_000  # as many as chardet looks at
_DOCUMENTS = (b"PK\3\4", b"\xd0\xcf\x11\xe0", b"{\\rtf")  # as office programs save them, today and before
_FIELD_END = re.compile(rb'[\r\n\t"#/,;=]')  # none of these is a character's second byte
_TOO_READILY_GUESSED = ("cp874", "tis-620", "koi8-r", "koi8-u")  # for a lone ° or dash of cp1252


def read_limited(stream: BinaryIO, max_bytes: int) -> bytes:
    """Return all of a stream's bytes. Raises InputError if there are more than `max_bytes`."""
    data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise InputError(f"the file is larger than the limit of {max_bytes:,} bytes")
    current_ledger().note_read(stream, data)
    return data


def decoded(stream: BinaryIO, encoding: Encoding | None = None, errors: str = "replace") -> io.TextIOWrapper:
    """Return a seekable stream of bytes as a stream of text, with its line endings as they are.

    This is where the bytes of every file but a game's record become text. The encoding is by default the one
    that the stream's opening is most likely in.
    """
    if encoding is None:
        # The opening runs to the end of a line, so that no character is cut in two.
        encoding = _guess_from_fields(stream.read(_OPENING_BYTES) + stream.readline(_OPENING_BYTES))
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding.codec_info.name, errors, newline="")


def as_text(data: bytes) -> str:
    """Return bytes as text, with a replacement character for any that are not valid in their encoding."""
    return decoded(io.BytesIO(data)).read()


def read_text(
    path: Path,
    max_bytes: int,
    encoding: str | None = None,
    on_guess: Callable[[str], object] = lambda _: None,
) -> str:
    """Return a file's text without its byte order mark, read in `encoding` or else in a guessed one.

    If the guess is a legacy encoding, and so may be wrong, `on_guess` is called with its name.
    Raises InputError, with a message that names the file.
    """
    text, used = read_text_and_encoding(path, max_bytes, encoding)
    if not (encoding or is_unicode(used)):
        on_guess(used)
    return text


def read_text_and_encoding(path: Path, max_bytes: int, encoding: str | None = None) -> tuple[str, str]:
    """Return a file's text as `read_text` does, and the name of the encoding that it was read in."""
    named = find_encoding(encoding) if encoding else None
    try:
        with path.open("rb") as stream:
            data = read_limited(stream, max_bytes)
        require_plain_text(data)
        text = decoded(io.BytesIO(data), named, "strict")
        return text.read().removeprefix("\N{BYTE ORDER MARK}"), text.encoding
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line} is not valid {encoding or text.encoding}") from error
    except (ValueError, LookupError) as error:  # the web has two encodings that Python lacks
        raise InputError(f"{path}: {error}") from error


def require_plain_text(data: bytes) -> None:
    """Raise InputError if these bytes are an archive, or the document of an office program."""
    if data.startswith(_DOCUMENTS):
        raise InputError("it is a workbook, a document or an archive; save its content as CSV or plain text")


def is_text_or_document(opening: bytes) -> bool:
    """Return whether a file that begins with these bytes is text, or the document of an office program."""
    return opening.startswith(_DOCUMENTS) or chardet.detect(opening)["encoding"] is not None


def parse_toml(text: str) -> dict[str, Any]:
    """Return a TOML text's values by their plain keys. Raises InputError if the text is not TOML."""
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        if not place:
            raise InputError(f"it is not TOML: {error}") from error
        line = text.split("\n")[int(place[1]) - 1].strip()
        raise InputError(
            f"{line[:40]!r} is not TOML: {error}; text and ranges go in straight quotes, "
            "decimals take a point, paths take /, and spaces must be plain ones"
        ) from error
    values: dict[str, Any] = {}
    for typed_key, value in table.items():
        key = plain_key(typed_key)
        if key in values:
            raise InputError(f"it gives {key[:30]!r} twice")
        values[key] = value
    return values


def plain_key(typed_key: str) -> str:
    """Return a TOML key in lower case, with `_` for `-`."""
    return typed_key.lower().replace("-", "_")


def find_encoding(name: str) -> Encoding:
    """Return the encoding that a user names. Raises InputError if there is none.

    The web's names come first, since they stand for what Windows saves: its euc-kr is Python's cp949.
    """
    try:
        return webencodings.lookup(name) or _python_encoding(name)
    except (LookupError, ValueError):
        raise InputError(f"unknown encoding {name!r}: try utf-8, cp1252, gbk, big5, cp932 or cp949") from None


def _guess_from_fields(data: bytes) -> Encoding:
    """Return the likely encoding of a table, or of TOML or JSON, as today's editors and spreadsheets save."""
    if b"\0" not in data and b"\x1b" not in data:  # UTF-16 and ISO 2022 cannot be cut at any byte
        # The keys and numbers would drown the few words that tell encodings apart.
        fields = [] if data.isascii() else _FIELD_END.split(data)
        data = b" ".join(field for field in fields if not field.isascii())
    return guess_encoding(data, chardet.EncodingEra.MODERN_WEB, _TOO_READILY_GUESSED)


def guess_encoding(
    data: bytes, era: chardet.EncodingEra = chardet.EncodingEra.ALL, excluded: Iterable[str] | None = None
) -> Encoding:
    """Return the encoding that these bytes are most likely in, among those of an era."""
    name = chardet.detect(data, encoding_era=era, exclude_encodings=excluded)["encoding"]
    # Bytes that begin in ASCII may go on in UTF-8, and base64 can look like UTF-7, which no editor saves.
    return _python_encoding("utf-8" if name is None or name in ("ascii", "utf-7") else name)


def is_unicode(encoding_name: str) -> bool:
    """Return whether an encoding is one of Unicode's, which a guess cannot get wrong."""
    return encoding_name.lower().startswith("utf")


def _python_encoding(name: str) -> Encoding:
    "a".encode(name)  # raises LookupError for a codec such as hex, which is not for text
    return Encoding(name, codecs.lookup(name))
