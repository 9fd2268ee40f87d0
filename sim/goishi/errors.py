"""The errors that Goishi raises on purpose. Each message is one line, written for the user."""

import math
import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real


class GoishiError(Exception):
    """The base of every error that Goishi raises on purpose."""


class InputError(GoishiError, ValueError):
    """A value or a file that Goishi cannot use."""


class IllegalMoveError(GoishiError):
    """A move that the rules refuse. Nothing has changed."""


class EngineError(GoishiError):
    """A Go engine is missing, has stopped, or does not keep to the protocol or the rules."""


class GraphicsError(GoishiError):
    """There is no usable OpenGL, or no display for a window."""

    @classmethod
    def no_opengl(cls, cause: Exception) -> "GraphicsError":
        detail = " ".join(str(cause).split()) or type(cause).__name__
        return cls(
            f"OpenGL 3.3 is not available ({detail}); check the display and its driver (on Linux, Mesa)"
        )


@contextmanager
def blaming(place: object, *others: type[Exception]) -> Iterator[None]:
    """Raise the block's InputError, or an error of the other types, as an InputError that names a place."""
    caught: tuple[type[Exception], ...] = (InputError, *others)
    try:
        yield
    except caught as error:
        raise InputError(f"{place}: {error}") from error


def in_file(place: object, error: Exception) -> InputError:
    """The error as a fault at a place in a file. Its names lose the backquotes that mark options."""
    return InputError(f"{place}: {str(error).replace('`', '')}")


def is_number(value: object) -> bool:
    """Return whether a value is a real number, of Python's or of NumPy's. True and False are not."""
    return isinstance(value, float | Real) and not isinstance(value, bool)


def as_typed(value: object) -> str:
    """Return a value for a message. A number keeps every digit, so that 1000001 is not shown as 1e+06."""
    if is_number(value) and not isinstance(value, int):
        return str(value).removesuffix(".0")
    return reprlib.repr(value)


def require_between(name: str, value: float, low: float, high: float, unit: str = "") -> None:
    """Raise InputError, naming the quantity and its limits, unless it is a finite number within them."""
    # A whole number can be too large to make a float of, which `isfinite` does.
    if not (is_number(value) and low <= value <= high and abs(value) < math.inf):
        limits = f"{low:.10g} to {high:.10g} {unit}".rstrip()
        raise InputError(f"the {name} must be {limits}, not {as_typed(value)}")
