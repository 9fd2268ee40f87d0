"""How the rule sets differ."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from goishi.errors import InputError


class Ko(Enum):
    SIMPLE = auto()  # no immediate retake
    POSITIONAL = auto()  # no earlier position again
    SITUATIONAL = auto()  # no earlier position again with the same side to play


@dataclass(frozen=True)
class Ruleset:
    name: str  # as SGF's RU has it
    ko: Ko
    suicide: bool
    counts_area: bool  # stones and territory; otherwise territory and prisoners
    komi: float
    uncompensated_stones: int | None = None  # White gets a point for each handicap stone beyond these

    def compensation(self, handicap: int) -> int:
        return (
            0 if self.uncompensated_stones is None or handicap < 2 else handicap - self.uncompensated_stones
        )


JAPANESE = Ruleset("Japanese", Ko.SIMPLE, suicide=False, counts_area=False, komi=6.5)
RULESETS = {
    "japanese": JAPANESE,
    "chinese": Ruleset("Chinese", Ko.POSITIONAL, False, True, 7.5, uncompensated_stones=0),
    "aga": Ruleset("AGA", Ko.SITUATIONAL, False, True, 7.5, uncompensated_stones=1),
    "new-zealand": Ruleset("NZ", Ko.SITUATIONAL, suicide=True, counts_area=True, komi=7.0),
    "tromp-taylor": Ruleset("Tromp-Taylor", Ko.POSITIONAL, suicide=True, counts_area=True, komi=7.5),
}
_ALIASES = {
    "jp": "japanese",
    "korean": "japanese",
    "cn": "chinese",
    "nz": "new-zealand",
    "tt": "tromp-taylor",
}


def find_ruleset(name: str) -> Ruleset:
    key = re.sub(r"[\s_]+", "-", name.strip().lower())
    if ruleset := RULESETS.get(_ALIASES.get(key, key)):
        return ruleset
    raise InputError(f"the rules must be one of {', '.join(RULESETS)}, not {name[:30]!r}")
