"""The window's view of the wobble bench."""

from collections.abc import Sequence

from goishi.viewer.bench.mode import WobbleMode
from goishi.viewer.bench.throw import Throw
from goishi.viewer.shell import Tab

# A fall to be heard and a lean to be seen, within what pybullet takes, so that nothing has to be compiled.
GREETING = {"tilt_deg": 20, "gap_mm": 6}


class BenchTab(Tab[WobbleMode]):
    name = "Wobble"

    def first_mode(self) -> WobbleMode:
        return WobbleMode(self.shell, [Throw(GREETING)])

    def greet(self) -> None:
        """Drop a stone a few times, as a bare start does."""
        self.show(WobbleMode(self.shell, [Throw(GREETING)], greets=True))

    def show_throws(self, throws: Sequence[Throw]) -> None:
        """Put these on the bench. Raises InputError if they do not fit side by side."""
        self.show(WobbleMode(self.shell, throws))
