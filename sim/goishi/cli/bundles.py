"""Options that several commands share, and that reach a command as one value."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def bundle(name: str, build: Callable[..., object], *options: Decorator) -> Decorator:
    """Add the options to a command. It receives what `build` makes of their values, under this name."""
    consumed = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**values: Any) -> Any:
            built = build(**{key: values.pop(key) for key in consumed if key in values})
            return command(**values, **{name: built})

        decorated: Command = run
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate
