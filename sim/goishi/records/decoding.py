"""The text of a record. It comes before parsing: a character's second byte can be `\\` or `]`."""

import codecs
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import webencodings

from goishi.files.ledger import current_ledger
from goishi.files.reading import find_encoding, guess_encoding, is_unicode
from goishi.records.sgf import GAME_START, MAX_NODES, VALUE

# SGF's CA, and UGF's Lang.
_DECLARED = re.compile(rb"(?<![A-Za-z])CA\s*+\[\s*+([\w.:-]++)\s*+\]|\nLang=([\w-]++)")
# Where a variation or a game can end. A parenthesis is no character's second byte.
_BRANCH_END = re.compile(rb"([\];](?:\s*+\))++)")


_guess_from_opening = lru_cache(guess_encoding)  # a program's files all begin alike


def decode_record(data: bytes, encoding: str | None = None) -> tuple[str, list[str]]:
    """Return a record's text, and warnings about its encoding.

    A byte order mark decides the encoding; or else `encoding`, each game's `CA`, or at last a guess.
    Raises InputError if `encoding` is not known.
    """
    runs = [(find_encoding(encoding) if encoding else _declared(data), data)]
    is_plain = data.isascii() and b"\x1b" not in data  # ISO 2022 hides its characters behind escapes
    if not (encoding or is_plain or data.startswith(codecs.BOM_UTF8)) and _DECLARED.search(data):
        alike = groupby(_branches(data), itemgetter(0))
        runs = [(codec, b"".join(branch for _, branch in run)) for codec, run in alike]
    # One guess serves all the games that need one, since a game alone may have only two names to go by.
    unnamed = [run for codec, run in runs if not codec]
    guessed = _guessed(b"\n".join(unnamed)) if unnamed else None
    texts = []
    warnings = []
    in_doubt = False
    for codec, run in runs:
        text, used = webencodings.decode(run, codec or guessed)
        texts.append(text)
        if not (codec or is_unicode(used.name)):
            in_doubt = True
            subject = "it" if len(runs) == 1 else "one of its games"
            warnings.append(
                f"{subject} names no known encoding, so {used.name} was guessed; `encoding` overrides that"
            )
        if "\N{REPLACEMENT CHARACTER}" in text:
            warnings.append(f"some of its text is not valid {used.name}; `encoding` overrides that")
    current_ledger().note_decoding(data, in_doubt)
    return "".join(texts), list(dict.fromkeys(warnings))


def _declared(data: bytes) -> webencodings.Encoding | None:
    declared = _DECLARED.search(data)
    codec = webencodings.lookup((declared[1] or declared[2]).decode()) if declared else None
    # A file that was saved again keeps its CA, but one that can be read as ASCII is in none of these.
    return None if not codec or codec.name in ("utf-16le", "utf-16be", "replacement") else codec


def _guessed(data: bytes) -> webencodings.Encoding:
    # The moves would drown the few names that tell encodings apart.
    foreign = b"" if data.isascii() else b" ".join(p for p in re.split(rb"[\[\]\n]", data) if not p.isascii())
    return guess_encoding(foreign) if foreign else _guess_from_opening(data[:20])


def _branches(data: bytes) -> Iterator[tuple[webencodings.Encoding | None, bytes]]:
    """Yield a file in pieces that never span two games, each with the encoding that its own game names."""
    parts = _BRANCH_END.split(data, MAX_NODES)
    codec = None
    depth = 0
    in_value = False
    for branch in map(bytes.__add__, parts[::2], [*parts[1::2], b""]):
        start = None if depth else GAME_START.search(branch)
        if start or not codec:
            codec = _declared(branch)
        if codec and (start or depth):
            # Only the game's own encoding tells its brackets from second bytes, and so where it ends.
            text = codec.codec_info.decode(branch[start.start() if start else 0 :], "replace")[0].encode()
            skeleton = VALUE.sub(b"v", b"[" + text if in_value else text)
            depth = max(depth + skeleton.count(b"(") - skeleton.count(b")"), 0)
            in_value = depth > 0 and not skeleton.endswith(b")")
        yield codec, branch
