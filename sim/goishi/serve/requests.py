"""The requests of `goishi serve`. Each class states a request's fields, and carries it out."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict

import goishi
from goishi.core.color import Color
from goishi.core.quantities import among
from goishi.equipment.equipment import Equipment, matching_board
from goishi.equipment.goban import Goban
from goishi.errors import IllegalMoveError, InputError
from goishi.game.table import Table
from goishi.serve.command import Command, with_fields
from goishi.serve.drop import Drop, WithStones
from goishi.serve.games import Answer, Games, state_of, stones_of, trajectory_of
from goishi.serve.pour import Pour
from goishi.video.spec import OF_ANY_PICTURE, PICTURE_PARAMETERS

_Along = Annotated[float, Meta(ge=-1e6, le=1e6)]
_Place = tuple[_Along, _Along]


class New(WithStones, kw_only=True):
    rules: str = "japanese"
    board: int | str = 19
    komi: float | None = None
    handicap: int = 0
    seed: int = 0
    style: str = "natural"
    solver: str = "auto"

    def run(self, games: Games) -> Answer:
        black, white = (self.stone(color).kind() for color in Color)
        equipment = Equipment(matching_board(Goban(), black), black, white)
        table = Table(
            self.board,
            seed=self.seed,
            style=self.style,
            equipment=equipment,
            rules=self.rules,
            komi=self.komi,
            handicap=self.handicap,
            solver=self.solver,
        )
        return games.add(table)


class Open(Command, kw_only=True):
    path: str

    def run(self, games: Games) -> Answer:
        warnings: list[str] = []
        # As a path, "-" would be the requests' own stream.
        table = Table.from_record(Path(self.path).absolute(), warn=warnings.append)
        return games.add(table) | {"warnings": warnings}


class _OnGame(Command, kw_only=True):
    game: int


class Play(_OnGame, kw_only=True):
    point: str | None = None
    at_mm: _Place | None = None
    gesture: str | None = None
    trajectory: bool = False

    def run(self, games: Games) -> Answer:
        table = games[self.game]
        move = self.at_mm or self.point
        if move is None or (self.at_mm and self.point is not None):
            raise InputError("give a `point`, or in Voronoi Go `at_mm`")
        color = table.state.to_play
        clip = table.play(move, self.gesture)
        change = table.last_change
        return {
            "color": color,
            **next(({"point": spot.name, "spot_mm": spot[1:]} for spot, _ in change.placed), {}),
            "captured": [spot.name for spot in change.captured],
            "duration_s": round(clip.duration_s, 6),
            **state_of(table),
            **stones_of(table),
            **(trajectory_of(clip) if self.trajectory else {}),
        }


class Pass(_OnGame):
    def run(self, games: Games) -> Answer:
        table = games[self.game]
        table.play("pass")
        return state_of(table)


class Undo(_OnGame):
    def run(self, games: Games) -> Answer:
        table = games[self.game]
        if not table.state.moves:
            raise IllegalMoveError("there is no move to undo")
        table.jump(table.turn - 1)
        table.forget_ahead()
        return state_of(table) | stones_of(table)


class Snap(_OnGame, kw_only=True):
    at_mm: _Place

    def run(self, games: Games) -> Answer:
        spot = games[self.game].snap(self.at_mm)
        return {"point": spot and spot.name, "spot_mm": spot and spot[1:]}


class Position(_OnGame):
    def run(self, games: Games) -> Answer:
        table = games[self.game]
        answer = state_of(table) | stones_of(table)
        if overlay := table.overlay():
            answer["territories"] = [
                {"color": color, "outline_mm": outline} for color, outline in overlay.areas
            ]
        return answer


class Score(_OnGame, kw_only=True):
    dead: tuple[str, ...] | None = None

    def run(self, games: Games) -> Answer:
        counted = games[self.game].score(self.dead)
        return {"points": counted.points, "result": counted.result}


class Save(_OnGame, kw_only=True):
    path: str

    def run(self, games: Games) -> Answer:
        games[self.game].save(self.path)
        return {"path": self.path}


_OF_A_PICTURE = among(
    PICTURE_PARAMETERS, "resolution", *OF_ANY_PICTURE, "bowls", "coordinates", "mark_last", "connections"
)


class Render(with_fields(_OF_A_PICTURE, _OnGame), _OnGame, kw_only=True):  # type: ignore[misc]
    path: str

    def run(self, games: Games) -> Answer:
        if Path(self.path).suffix.lower() != ".png":
            raise InputError(f"{self.path} must end in .png")
        options = asdict(self)
        goishi.render(games[options.pop("game")], **options)
        return {"path": self.path}


class Close(_OnGame):
    def run(self, games: Games) -> Answer:
        games.close(self.game)
        return {}


COMMANDS: dict[str, type[Command]] = {
    command.__name__.lower(): command
    for command in (New, Open, Play, Snap, Pass, Undo, Position, Score, Save, Render, Close, Drop, Pour)
}
