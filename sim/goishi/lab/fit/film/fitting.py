"""The rolling resistance of a real stone, from a film of it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path

from goishi.core.color import Color
from goishi.equipment.stones import StoneKind, StoneSpec, shape_named
from goishi.errors import blaming
from goishi.lab.fit.film.measuring import Film, measure_film
from goishi.lab.fit.fitting import Fit, fit_rolling
from goishi.lab.spec import kind_of


@dataclass(frozen=True, eq=False, repr=False)
class FilmFit(Fit):
    """A Fit to a film, with the stone that the film shows. Its height and bevel are scaled by its width."""

    stone: StoneKind  # as it was measured, in the fitted material
    film: Film

    @property
    def color(self) -> Color:
        """The stone's colour, as it was given or else as it looks."""
        return self.stone.color

    @property
    def width_mm(self) -> float:
        """The stone's width, as it was given or else as is usual for its colour."""
        return self.stone.shape.width_mm

    @property
    def height_mm(self) -> float:
        """The stone's height, measured in the film."""
        return self.stone.shape.height_mm

    @property
    def bevel_mm(self) -> float:
        """The height of the stone's rim, measured in the film."""
        return self.stone.shape.bevel_mm

    @property
    def fps(self) -> float:
        """The rate at which the film's frames were taken to be shot."""
        return self.film.fps

    def describe(self) -> dict[str, object]:
        """Return the fit as `goishi fit --json` prints it."""
        measures = {name: getattr(self, name) for name in ("width_mm", "height_mm", "bevel_mm", "fps")}
        return {"color": self.color.value, **measures, **super().describe()}


def fit_film(
    path: Path,
    stone: StoneSpec,
    color: Color | None,
    fps: float | None,
    progress: Callable[[int, int], object],
) -> FilmFit:
    """Fit the rolling resistance of the stone in a film, with the height and bevel that it has there.

    `stone` gives the width, form and material, and the film gives the colour if that is None.
    Raises InputError, naming the file and the reason, if the film cannot be used.
    """

    def nominal(seen: Color) -> StoneKind:
        height = None if stone.width is None else 0.4 * stone.width  # any would do
        return kind_of(stone._replace(height=height, color=color or seen))

    nominal(Color.WHITE)  # an impossible stone is refused before the work
    with blaming(path):
        film = measure_film(
            path, shape_named(stone.shape), lambda seen: nominal(seen).shape.width_mm, fps, progress
        )
        kind = nominal(film.color)
        fit = fit_rolling(film.measurement, StoneKind(film.shape, kind.material, kind.color))
    own = {field.name: getattr(fit, field.name) for field in fields(fit)}
    if fit.misfit:
        own["misfit"] += "; or its outline was misread, which `plot` shows"
    return FilmFit(**own, stone=StoneKind(film.shape, fit.material, kind.color), film=film)
