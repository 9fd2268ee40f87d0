"""The base of every request."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct, defstruct

from goishi.core.quantities import Quantity
from goishi.serve.games import Answer, Games
from goishi.typed_values import is_named


class Command(Struct, kw_only=True):
    def run(self, games: Games) -> Answer:
        """Carry the request out, and return the fields of its answer. Raises GoishiError to refuse it."""
        raise NotImplementedError


def with_fields(parameters: Mapping[str, Quantity], base: type[Command] = Command) -> Any:
    """Return a base for a request that has an optional field for each of these declared parameters."""
    fields = [(name, _type_in_json(parameter) | None, None) for name, parameter in parameters.items()]
    return defstruct("Fields", fields, bases=(base,), kw_only=True)


def _type_in_json(parameter: Quantity) -> Any:
    if parameter.read:  # which checks the value itself
        return Any
    return str if is_named(parameter) or parameter.type is Path else parameter.type
