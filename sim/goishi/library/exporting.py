"""`goishi.export`: 3D models."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from goishi.clips.clip import Clip
from goishi.core.argument_types import require_type
from goishi.core.color import Color
from goishi.core.progress import progress
from goishi.core.quantities import Quantity, fields_for, idle_option, quantities_of, refuse_idle
from goishi.equipment.dishes import Dish
from goishi.equipment.equipment import Equipment, matching_board
from goishi.equipment.goban import Goban
from goishi.equipment.stones import Stone, StoneKind, StoneSpec, shape_named
from goishi.errors import InputError
from goishi.exporting.batch import plan_batch
from goishi.exporting.destination import FileForm, names_a_model
from goishi.exporting.items import Item, furniture_items, stone_items
from goishi.exporting.printing.settings import BOARD, BOARD_OR_STONES, PRINTED_FORMATS, TILES, Printing
from goishi.exporting.scenes import SceneFile
from goishi.exporting.spec import (
    BATCH,
    HALVES,
    MODEL_PARAMETERS,
    STONES,
    WHOLE,
    Detail,
    Variety,
)
from goishi.exporting.stone_list import Listed, read_stone_list
from goishi.game.bowls import Bowls
from goishi.game.sandbox.history import StillSandbox
from goishi.game.sandbox.sandbox import Sandbox
from goishi.game.table import Table
from goishi.lab.drop import Drop, Trial
from goishi.lab.pour.pile import Pile
from goishi.lab.pour.spec import BOWL, BOX, Pour
from goishi.lab.real_board import on_real_board
from goishi.library.arguments import listed, read_keywords, taking
from goishi.library.turns import TurnChoice, wound_to
from goishi.video.lineup import Lineup
from goishi.video.spec import DISHES, FILM, GAME

_Piece = StoneKind | Stone | StoneSpec | Listed | Goban | Dish | Equipment


class SceneContents(NamedTuple):
    """What a scene has besides its board and the stones on it."""

    bowls: Annotated[
        bool,
        Quantity("Include the bowls, the lids and the stones in them.", needs=(DISHES,)),
    ] = True


EXPORT_PARAMETERS = MODEL_PARAMETERS | quantities_of(SceneContents) | quantities_of(TurnChoice)


class Exported(NamedTuple):
    """What `export` wrote."""

    files: list[Path]  # the models, without the textures and other files beside them
    manifest: list[dict[str, Any]]  # for each stone, board, bowl or lid, its row as `mesh --json` prints it


@taking(EXPORT_PARAMETERS)
def export(
    thing: Table
    | Sandbox
    | StillSandbox
    | Pile
    | Trial
    | Drop
    | _Piece
    | Iterable[Trial | Drop | _Piece]
    | str
    | Path,
    path: str | Path,
    *,
    on_turn: Callable[[Clip], object] | None = None,
    **parameters: Any,
) -> Exported:
    """Write 3D models, and return their `files` and `manifest`. It needs no OpenGL.

    Args:
        thing: What to export.
            A stone, a Goban, a bowl or a lid is one solid. A list of them is a batch, as are an Equipment,
            a dict of stones by their files' names, and the path of a CSV file that lists stones.
            A trial is an animation. Trials in a list stand side by side.
            A Table or a Sandbox is one scene as it stands, with its board and bowls. It does not change.
            A Pile is one scene too, as its pour ended. A box is left out.
        path: A file that ends in .obj, .stl, .ply, .glb, .3mf or .urdf; an animation must be a .glb.
            For a batch it is a folder, which also gets a manifest.csv.
        on_turn: Called with the clip of each turn that the table plays forward.

    Raises:
        InputError: An argument is bad or does not apply to the thing, or a file may not be replaced.
            Every stone and every file is checked before the first is written.
    """
    require_type("path", path, str | Path)
    require_type("on_turn", on_turn, Callable | None)
    if on_turn and not isinstance(thing, Table):
        raise idle_option("on_turn", GAME)
    path = Path(path)
    values = read_keywords(parameters, EXPORT_PARAMETERS)

    if isinstance(thing, str | Path):
        stones = read_stone_list(Path(thing), StoneSpec(), warnings.warn, values.pop("encoding", None))
        return _export_batch(stones, path, values)
    if isinstance(thing, Table):
        choice = TurnChoice(**fields_for(TurnChoice, values))
        scene = _scene_file(path, values, choice.turns is not None, [GAME, FILM, DISHES])
        _export_table(thing, scene, choice, on_turn)
    elif isinstance(thing, Sandbox | StillSandbox):
        scene = _scene_file(path, values, False, [DISHES])
        scene.write(thing.equipment, thing.all_stones, lifted_bowls=thing.lifted_bowls)
    elif isinstance(thing, Pile):
        scene = pile_file(path, values, thing.pour)
        scene.write(thing.pour.equipment, thing.stones, dishes=not thing.pour.sides_mm)
    else:
        things = _things(thing)
        if not isinstance(things[0], Trial | Drop):
            return _export_batch(things, path, values)
        scene = _scene_file(path, values, True, [])
        _export_trials(thing if isinstance(thing, Trial) else things, scene)
    return Exported(scene.paths, [])


def _scene_file(path: Path, values: Mapping[str, Any], animated: bool, needs_met: Iterable[str]) -> SceneFile:
    """Return the file for a scene that meets these of the options' needs.

    Raises InputError if the file cannot be written, or one of the options' `values` does not apply.
    """
    form = FileForm(**fields_for(FileForm, values))
    contents = SceneContents(**fields_for(SceneContents, values))
    scene = SceneFile(path, form, animated, Detail(**fields_for(Detail, values)), contents.bowls)
    refuse_idle(values, EXPORT_PARAMETERS, [*needs_met, WHOLE, *form.of_file(path).needs_met])
    return scene


def pile_file(path: Path, values: Mapping[str, Any], pour: Pour) -> SceneFile:
    """Return the file for the pile that a pour leaves. Raises InputError as `_scene_file` does."""
    return _scene_file(path, values, False, [] if pour.into in (BOWL, BOX) else [DISHES])


def _things(thing: object) -> list[Any]:
    if isinstance(thing, Mapping):
        kinds = listed(thing.values(), StoneKind)
        return [
            Listed(str(name), str(name), StoneSpec.of(kind)) for name, kind in zip(thing, kinds, strict=True)
        ]
    things = listed(thing, Trial, Drop, StoneKind, StoneSpec, Listed, Goban, Dish, Equipment)
    if len({isinstance(each, Trial | Drop) for each in things}) > 1:
        raise InputError("give trials or equipment, not both in one list")
    return things


def _export_batch(things: list[Any], path: Path, values: Mapping[str, Any]) -> Exported:
    """Write stones, boards, bowls and lids, each as a solid of its own."""
    form = FileForm(**fields_for(FileForm, values))
    if names_a_model(path):
        form = form.of_file(path)
    detail = Detail(**fields_for(Detail, values))
    pieces = [piece for thing in things for piece in _pieces(thing)]
    stones = [piece for piece in pieces if not isinstance(piece, Goban | Dish)]
    has_board = any(isinstance(piece, Goban) for piece in pieces)
    met = {
        BATCH: True,
        STONES: bool(stones),
        HALVES: detail.halves and not all(map(_has_flat_base, stones)),
        BOARD: has_board,
        BOARD_OR_STONES: has_board or len(stones) == len(pieces),
        TILES: "tiles_mm" in values,
        WHOLE: (bool(stones) or has_board) and not (detail.halves or "tiles_mm" in values),
    } | dict.fromkeys(form.needs_met, True)
    refuse_idle(values, EXPORT_PARAMETERS, [need for need, is_met in met.items() if is_met])
    printing = Printing(**fields_for(Printing, values), for_printer=form.suffix in PRINTED_FORMATS)
    variety = Variety(**fields_for(Variety, values))
    variety.require_room(len(stones))

    def items() -> Iterator[Item]:
        for piece in progress("Checking", "model", pieces):
            if isinstance(piece, Goban | Dish):
                yield from furniture_items(piece, detail, printing, among_stones=bool(stones))
            else:
                yield from stone_items(piece, detail, variety)

    batch = plan_batch(items(), path, form, detail.lods, printing.tiles_mm)
    return Exported([*batch.files], batch.write(values.get("contact_sheet")))


def _pieces(thing: Any) -> list[Any]:
    if not isinstance(thing, Equipment):
        return [thing]
    return [thing.black, thing.white, thing.goban, thing.bowls[Color.BLACK], thing.lids[Color.BLACK]]


def _has_flat_base(stone: StoneKind | StoneSpec | Listed) -> bool:
    if isinstance(stone, StoneKind):
        return stone.shape.has_flat_base
    return shape_named((stone.stone if isinstance(stone, Listed) else stone).shape).has_flat_base


def _export_table(
    table: Table, scene: SceneFile, choice: TurnChoice, on_turn: Callable[[Clip], object] | None
) -> None:
    is_animated = choice.turns is not None
    start, last = choice.span(table, moving=is_animated)
    scene.require_writable(table.equipment)
    with wound_to(table, start, on_turn):
        bowls = Bowls.filled(table.equipment) if scene.bowls else Bowls(table.equipment)
        first = table.lifting()[1] if choice.lift_dead and not is_animated else table.layout
        stones = [*first.stones, *bowls.stones(first)]
        clips = []
        for _ in progress("Playing", "move", range(table.turn, last)):
            before = table.layout
            clip = table.redo()
            clips.append(bowls.extend(clip, before, table.solver))
            if on_turn:
                on_turn(clip)
        if choice.lift_dead and is_animated:
            clips.append(table.lifting()[0])
        board = table.layout.board if is_animated else first.board
        names = {stone.id: spot.name for spot, stone in board.items()}
    scene.write(table.equipment, stones, clips, names)


def _export_trials(trials: Trial | list[Any], scene: SceneFile) -> None:
    """Write an animation. One trial starts as its stone is let go, and a list with the stones held still."""
    if isinstance(trials, list):
        lineup = Lineup(trials)
        scene.write(lineup.equipment, lineup.poised, [lineup.clip], dishes=False)
        return
    equipment = Equipment(matching_board(Goban(), trials.drop.kind))
    shown, _ = on_real_board(trials, equipment)
    scene.write(equipment, trials.drop.stones, [Clip(tracks=shown.tracks())], dishes=False)
