"""The request for a drop, and the fields that describe a stone. Both follow from the drop's specification."""

from msgspec.structs import asdict

from goishi.clips.clip import Clip
from goishi.core.color import Color
from goishi.core.quantities import fields_for
from goishi.equipment.stones import STONE_PARAMETERS, StoneSpec
from goishi.lab.spec import PARAMETERS
from goishi.library.experiments import drop
from goishi.serve.command import Command, with_fields
from goishi.serve.games import Answer, Games, trajectory_of
from goishi.typed_values import read_values

_STONE = {name: parameter for name, parameter in STONE_PARAMETERS.items() if name != "color"}


class WithStones(with_fields(_STONE), Command, kw_only=True):  # type: ignore[misc]
    """A request that describes the stones of both colours."""

    def stone(self, color: Color) -> StoneSpec:
        values = read_values({name: getattr(self, name) for name in _STONE}, _STONE)
        return StoneSpec(**fields_for(StoneSpec, values), color=color)


class Drop(with_fields(PARAMETERS), Command, kw_only=True):  # type: ignore[misc]
    trajectory: bool = False

    def run(self, games: Games) -> Answer:
        trial = drop(**{name: value for name, value in asdict(self).items() if name in PARAMETERS})
        clip = Clip(tracks=trial.tracks(), impacts=trial.impacts)
        return trial.describe() | (trajectory_of(clip) if self.trajectory else {})
