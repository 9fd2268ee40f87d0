"""`goishi.render`: pictures and films."""

from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

from goishi.core.argument_types import require_type
from goishi.core.quantities import fields_for, quantities_of, refuse_idle
from goishi.equipment.stones import Stone, StoneKind, StoneSpec
from goishi.errors import InputError
from goishi.exporting.destination import names_a_model
from goishi.game.sandbox.history import StillSandbox
from goishi.game.sandbox.sandbox import Sandbox
from goishi.game.table import Table
from goishi.lab.drop import Drop, Trial
from goishi.lab.pour.pile import Pile
from goishi.lab.pour.spec import BOARD
from goishi.library.arguments import listed, read_keywords, taking
from goishi.library.turns import TurnChoice, wound_to
from goishi.physics.release import Release
from goishi.video import scripts
from goishi.video.filming import Moment, write_output
from goishi.video.lineup import Lineup
from goishi.video.piles import pile_moments
from goishi.video.spec import (
    DISHES,
    FILM,
    GAME,
    LINES,
    PICTURE_PARAMETERS,
    PLOT,
    STILL,
    VORONOI,
    WOBBLE,
    Framing,
    Output,
)

_Single = StoneKind | Stone | Trial | Drop


RENDER_PARAMETERS = PICTURE_PARAMETERS | quantities_of(TurnChoice)


@taking(RENDER_PARAMETERS)
def render(
    thing: Table | Sandbox | StillSandbox | Pile | _Single | Iterable[_Single],
    path: str | Path,
    **parameters: Any,
) -> Path:
    """Write a picture or a film, with no display, and return its path.

    Args:
        thing: What to show. Several stones or trials in a list stand side by side.
            A stone is pictured at rest, and filmed wobbling.
            A trial is pictured as it is let go, and filmed until it rests.
            A Table is pictured as it stands, and filmed from its first turn to its last. It does not change.
            A Sandbox is pictured as it stands. Filming it lets its time pass, until everything is at rest.
            A Pile is pictured as it ended. Filming it simulates its pour again.
        path: The file. `.png` is a picture, `.gif` a film, and `.mp4` a film with sound.

    Raises:
        InputError: An argument is bad or does not apply to the thing, or the file may not be replaced.
        GraphicsError: There is no OpenGL 3.3.
    """
    require_type("path", path, str | Path)
    path = Path(path)
    if names_a_model(path):
        raise InputError(f"{path} is named like a 3D model, which `goishi.export` writes")
    values = read_keywords(parameters, RENDER_PARAMETERS)
    output = Output(path, **fields_for(Output, values))
    framing = Framing(**fields_for(Framing, values))
    if not isinstance(thing, Table | Sandbox | StillSandbox | Pile):
        thing = listed(thing, StoneKind, Trial, Drop)
    present = _what_is_shown(thing, framing, output)
    refuse_idle(values, RENDER_PARAMETERS, present)

    if isinstance(thing, Table):
        _render_table(thing, TurnChoice(**fields_for(TurnChoice, values)), framing, output)
    elif isinstance(thing, Sandbox | StillSandbox):
        write_output(output, thing.equipment, scripts.sandbox_moments(thing, framing, output))
    elif isinstance(thing, Pile):
        write_output(output, thing.pour.equipment, pile_moments(thing, framing, output))
    elif WOBBLE in present:
        drops = [_usual_drop(each) if isinstance(each, StoneKind) else each for each in thing]
        lineup = Lineup(drops, framing.labels)
        write_output(output, lineup.equipment, scripts.wobble_moments(lineup, framing, output))
    else:
        equipment, moment = scripts.portrait(thing, framing, output)
        write_output(output, equipment, [moment])
    return path


def _what_is_shown(
    thing: Table | Sandbox | StillSandbox | Pile | list[Any], framing: Framing, output: Output
) -> list[str]:
    """Return those of the options' needs that this picture or film meets."""
    met = {FILM: not output.is_still, STILL: output.is_still, PLOT: framing.plot}
    if isinstance(thing, list):
        met[WOBBLE] = met[FILM] or not all(isinstance(each, StoneKind) for each in thing)
    else:
        equipment = thing.pour.equipment if isinstance(thing, Pile) else thing.equipment
        met[LINES] = equipment.goban.line_width_mm > 0
        met[DISHES] = not isinstance(thing, Pile) or thing.pour.into == BOARD
    if isinstance(thing, Table):
        met[GAME] = True
        met[VORONOI] = not thing.on_grid
    return [need for need, is_met in met.items() if is_met]


def _usual_drop(kind: StoneKind) -> Drop:
    """Return a stone's default wobble. One with a flat base, which cannot rock, starts on its dome."""
    release = Release(tilt_deg=180 - Release().tilt_deg) if kind.shape.has_flat_base else Release()
    return Drop(kind, release, size=StoneSpec.of(kind).size)


def _render_table(table: Table, choice: TurnChoice, framing: Framing, output: Output) -> None:
    start, last = choice.span(table, moving=not output.is_still)

    def moments() -> Generator[Moment, None, None]:
        with wound_to(table, start):
            yield from scripts.game_moments(table, last, framing, output, choice.lift_dead)

    # The table is wound only once OpenGL has started, and closing puts it back however the writing ends.
    with closing(moments()) as shown:
        write_output(output, table.equipment, shown)
