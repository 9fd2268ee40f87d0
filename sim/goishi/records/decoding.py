"""The text of a record. It comes before parsing: a character's second byte can be `\\` or `]`."""

import codecs
import re
from functools import lru_cache

import chardet
import webencodings

from goishi.errors import InputError

# SGF's CA, and UGF's Lang.
_DECLARED = re.compile(rb"(?<![A-Za-z])CA\s*+\[\s*+([\w.:-]++)\s*+\]|\nLang=([\w-]++)")


def _guess(sample: bytes) -> str:
    return chardet.detect(sample)["encoding"] or "utf-8"


_guess_from_opening = lru_cache(_guess)  # a program's files all begin alike


def decode_record(data: bytes, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text, and warnings. A byte order mark decides, then `encoding`, the file itself, a guess."""
    declared = _DECLARED.search(data)
    codec = webencodings.lookup(encoding or ((declared[1] or declared[2]).decode() if declared else ""))
    if encoding and not codec:
        raise InputError(f"unknown encoding {encoding!r}: try utf-8, gbk, big5, shift_jis, euc-kr or latin1")
    warnings, guessing = [], not codec
    if guessing:
        # The moves would drown the few names that tell encodings apart.
        foreign = (
            b"" if data.isascii() else b" ".join(p for p in re.split(rb"[\[\]\n]", data) if not p.isascii())
        )
        guess = _guess(foreign) if foreign else _guess_from_opening(data[:20])
        codec = webencodings.Encoding(guess, codecs.lookup(guess))
    text, used = webencodings.decode(data, codec)
    if guessing and not used.name.lower().startswith(("utf", "ascii")):
        warnings.append(f"it names no known encoding, so {used.name} was guessed; --encoding overrides that")
    if "\N{REPLACEMENT CHARACTER}" in text:
        warnings.append(f"some of its text is not valid {used.name}; --encoding overrides that")
    return text, warnings
