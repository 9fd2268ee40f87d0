"""Lets a result show itself in Jupyter, with a display that the top package registers."""

from collections.abc import Callable

Display = Callable[[object], dict[str, object]]  # returns a thing's forms, by their media types


class ShownInNotebooks:
    """A base for the types that have a picture in a notebook."""

    _display: Display

    @staticmethod
    def register_display(display: Display) -> None:
        """Set the function that pictures all such things."""
        ShownInNotebooks._display = display

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        return ShownInNotebooks._display(self)
