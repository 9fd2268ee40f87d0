"""A game that another program plays over GTP, shown with physical stones."""

from collections.abc import Callable
from dataclasses import replace

from goishi.clips.clip import Impact
from goishi.game.table import Table
from goishi.players.player import Situation
from goishi.records.kinds import AnyRecord, new_record
from goishi.rules.go.config import MAX_KOMI, GameConfig
from goishi.rules.go.steps import Step
from goishi.viewer.games.record_mode import RecordMode
from goishi.viewer.shell import Tab

# A controller that sends more than this at once is loading a game, which is shown as a jump.
_MOST_PLAYED_IN_TURN = 6


def _shown_config(situation: Situation) -> GameConfig:
    """A game's configuration as a record can hold it. The handicap arrives as a step like any other."""
    config = situation.game_config
    return replace(config, handicap=0, komi=min(max(config.komi, -MAX_KOMI), MAX_KOMI))


class MirrorMode(RecordMode):
    """Follows the game of `goishi gtp --window`, and takes no moves from the user."""

    def __init__(
        self,
        latest: Callable[[], Situation | None],
        load_table: Callable[[AnyRecord], Table],
        tab: Tab[RecordMode],
        situation: Situation,
    ) -> None:
        """Mirror a game. `latest` gives it as it stands, or None once the controller has gone."""
        self._config = _shown_config(situation)
        super().__init__(tab.shell, load_table(new_record(self._config)), pace_s=1.0)
        self._latest, self._load_table, self._tab = latest, load_table, tab
        self._steps: tuple[Step, ...] = ()

    def advance(self, duration_s: float) -> list[Impact]:
        if not (situation := self._latest()):
            self._shell.finished = True
        elif _shown_config(situation) != self._config:
            self._tab.show(MirrorMode(self._latest, self._load_table, self._tab, situation))
        elif situation.steps != self._steps and not self._background.waiting:
            self._catch_up(situation.steps)
        return super().advance(duration_s)

    def prompt(self) -> str:
        return "Waiting for the program that controls this game"

    def _catch_up(self, steps: tuple[Step, ...]) -> None:
        situation, self._steps = self._table.situation(), steps
        assert isinstance(situation, Situation)
        shown = situation.steps
        differences = (n for n, (a, b) in enumerate(zip(shown, steps, strict=False)) if a != b)
        shared = next(differences, min(len(shown), len(steps)))
        if len(shown) + len(steps) - 2 * shared <= _MOST_PLAYED_IN_TURN:
            for _ in shown[shared:]:
                self._background.step(forwards=False)
            for step in steps[shared:]:
                self._background.play(step, self._table.gesture)
        else:
            self._background.jump(shared, then=steps[shared:])
