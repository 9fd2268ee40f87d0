"""An experiment's TOML file, whose keys are the names of `goishi sweep`'s options, or their keywords."""

from collections.abc import Mapping
from pathlib import Path

from goishi.core.quantities import respelled
from goishi.errors import InputError, blaming
from goishi.files import read_text
from goishi.files.reading import parse_toml
from goishi.lab.sweep.plan import FRESH, SWEEP_PARAMETERS, Plan, make_plan
from goishi.lab.sweep.question import outdates_title
from goishi.typed_values import given_values

FILE_VERSION = 2  # in version 1, each condition has fresh releases
_MAX_BYTES = 1_000_000
_KEYWORDS = {parameter.option: name for name, parameter in SWEEP_PARAMETERS.items()}


def read_experiment(path: Path, overrides: Mapping[str, object]) -> Plan:
    """The plan in a file, with these keywords' values in place of its own.

    Raises InputError. Its message calls a value that came from the file by its key there.
    """
    text = read_text(path, _MAX_BYTES)
    with blaming(path):
        table = parse_toml(text)
        if (version := table.pop("version", None)) not in (1, FILE_VERSION):
            raise InputError(
                f"this Goishi reads experiments that say `version = {FILE_VERSION}`, or 1, unquoted"
            )
        if unknown := sorted(table.keys() - _KEYWORDS.keys() - SWEEP_PARAMETERS.keys()):
            raise InputError(f"unknown key {unknown[0]!r}; the keys are {', '.join(_KEYWORDS)}")
        if twice := [name for key, name in _KEYWORDS.items() if key != name and table.keys() >= {key, name}]:
            raise InputError(f"{SWEEP_PARAMETERS[twice[0]].option} and {twice[0]} are the same key")
    given = given_values(overrides, SWEEP_PARAMETERS)
    if version == 1:
        table.setdefault("releases", FRESH)
    if outdates_title(given):
        table.pop("title", None)
    keys = {name: key for key in table if (name := _KEYWORDS.get(key, key)) not in given}
    try:
        values = {name: table[key] for name, key in keys.items()}
        return make_plan(values | given, dict.fromkeys(keys, path.parent))
    except InputError as error:
        if (message := respelled(str(error), keys)) == str(error):
            raise
        raise InputError(f"{path}: {message}") from error
