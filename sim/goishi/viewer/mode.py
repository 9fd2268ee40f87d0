"""What one view of the window shows, and how that answers the user."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from goishi.clips.clip import Impact
from goishi.core.pose import Place
from goishi.equipment.equipment import Equipment
from goishi.graphics.camera import Camera, Offset, Ray, Size, named_view, whole_table_view
from goishi.graphics.follower import Follower, Watched
from goishi.graphics.snapshot import Snapshot
from goishi.viewer.controls import Control


class Unsaved(NamedTuple):
    """Work that would be lost if its mode ended."""

    warning: str  # a whole sentence or two, such as "The sandbox's 12 stones will be lost."
    # If the work can be saved: saves it, perhaps after asking for a name, and only then calls its argument.
    save: Callable[[Callable[[], object]], object] | None = None


class Mode(ABC):
    """What a tab shows: a snapshot that time advances, its panel, and its controls."""

    first_view = "seat"
    has_board_cursor = True  # whether the keys can move the pointer from point to point
    keeps_room_for_inset = False  # even while nothing is `watched`, so that the panel stays still
    pointer_help: tuple[tuple[str, str], ...] = ()  # what to do with the mouse, and what that does

    def __init__(self, equipment: Equipment) -> None:
        self.equipment = equipment
        self.paused = False
        self.ray: Ray | None = None  # through the pointer, while it is over the table
        self._follower = Follower(equipment)
        self.pointer_time_s = 0.0  # when the button went down in `grab`, or the event of `drag` or `let_go`

    @property
    def pointer(self) -> Place | None:
        """Where the pointer is, in the plane of the board's top."""
        return self.ray.place_at(0.0) if self.ray else None

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    def unsaved(self) -> Unsaved | None:
        """The work that the window must ask about before it quits, if there is any."""
        return None

    @property
    def waiting_for(self) -> str:
        """What the mode is waiting for, such as "Compiling the solver". The status line shows it."""
        return ""

    @abstractmethod
    def advance(self, duration_s: float) -> list[Impact]:
        """Let simulated time pass, which is 0 while paused or hidden, and return the impacts to sound."""

    @abstractmethod
    def snapshot(self) -> Snapshot: ...

    @abstractmethod
    def controls(self) -> list[Control]: ...

    @abstractmethod
    def draw_panel(self) -> None:
        """Lay out the widgets of the panel beside the picture. The panel scrolls if they do not fit."""

    def graph_height(self, room: float) -> float:
        """Return how many pixels of the picture's height `draw_graph` takes, while the panel is shown."""
        return 0.0

    def draw_graph(self) -> None:  # noqa: B027 - only a mode with a graph needs it
        """Lay out the pane under the picture."""

    def draw_timeline(self) -> None:  # noqa: B027 - only a mode with a timeline needs it
        """Lay out one line of widgets, in the room that the buttons leave under the picture."""

    def draw_over_picture(self, camera: Camera, corner: Offset, size: Size) -> None:  # noqa: B027 - optional
        """Draw on ImGui's background list, over the picture. Pixels count from the window's lower left."""

    @abstractmethod
    def click(self) -> None:
        """Answer a click on the table, at `pointer`."""

    @property
    def watched(self) -> Watched | None:
        """What the close camera and the inset look at. A mode that gives None has no inset."""
        return None

    @property
    def is_hectic(self) -> bool:
        """Whether so much moves that a slow machine should draw drafts, as it does while the camera moves."""
        return False

    def view(self, name: str, size: Size) -> Camera:
        """The camera for one of VIEWS, in a picture of this size."""
        if name == "seat":
            return whole_table_view(self.equipment, size)
        if name == "close" and (watched := self.watched):
            return self._follower.camera(watched, size)
        return named_view(name, self.equipment, size)

    def scroll(self, steps: float) -> bool:
        """Return whether the mode takes this turn of the wheel. If not, it zooms."""
        return False

    def grab(self) -> bool:
        """Return whether the mode takes the drag that starts at `pointer`. If not, it turns the camera."""
        return False

    def drag(self) -> None:  # noqa: B027 - only a mode that grabs needs it
        """Follow one movement of the pointer, during the drag that `grab` took."""

    def let_go(self) -> None:  # noqa: B027 - only a mode that grabs needs it
        """End the drag that `grab` took."""

    def close(self) -> str | None:
        """End the mode in good order, and return any message to print once the window has closed."""
        return None
