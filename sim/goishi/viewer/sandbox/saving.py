"""Pictures, films and models of the sandbox, as the window shows it."""

from collections import deque
from functools import partial

import goishi
from goishi.game.sandbox.recording import KEPT_S
from goishi.graphics.camera import Camera
from goishi.video.replays import TimedCamera, film_replay
from goishi.viewer import widgets
from goishi.viewer.controls import FILE, Control
from goishi.viewer.file_choice import MODEL_SUFFIXES
from goishi.viewer.film_dialog import FilmDialog, Keywords, ask_for_picture
from goishi.viewer.long_work import save_in_job
from goishi.viewer.sandbox.live import LiveSandbox
from goishi.viewer.shell import Shell

_STEM = "sandbox"
_MOST_CAMERAS = round(KEPT_S * 250)  # one for each of the recording's frames
_AS_IT_WAS = "As it was at the time"
_AS_IT_IS = "As it is now"


class Saving:
    """Remembers the window's cameras, and offers to save the sandbox through them."""

    def __init__(self, shell: Shell, live: LiveSandbox) -> None:
        self._shell = shell
        self._live = live
        self._cameras: deque[TimedCamera] = deque(maxlen=_MOST_CAMERAS)
        self._film_camera = _AS_IT_WAS

    def note_camera(self, camera: Camera) -> None:
        """Note the camera through which the window now shows the sandbox."""
        time_s = self._live.recorder.time_s
        if self._cameras and self._cameras[-1][1] == camera:
            return
        if self._cameras and self._cameras[-1][0] == time_s:
            self._cameras.pop()
        self._cameras.append((time_s, camera))

    def controls(self) -> dict[str, Control]:
        """Return the controls by their short names."""
        is_open = bool(self._live.sandbox)
        has_moved = self._live.recorder.time_s > 0
        last_action = "Save a film of the last action...", partial(self._film, last_action_only=True)
        all_kept = (
            f"Save a film of the last {KEPT_S:g} s of motion...",
            partial(self._film, last_action_only=False),
        )
        return {
            "Picture...": Control(FILE, "Save a picture...", self._picture, ("CTRL+S",), enabled=is_open),
            "Film...": Control(FILE, *last_action, ("CTRL+F",), enabled=has_moved),
            "Longer film...": Control(FILE, *all_kept, ("CTRL+SHIFT+F",), enabled=has_moved),
            "Model...": Control(FILE, "Save a model...", self._model, enabled=is_open),
        }

    def _picture(self) -> None:
        ask_for_picture(self._shell, _STEM)

    def _film(self, last_action_only: bool) -> None:
        replay = self._live.recorder.replay(last_action_only)
        cameras = list(self._cameras)

        def camera_row() -> Keywords:
            widgets.field("Camera")
            self._film_camera = widgets.choice("##Camera", self._film_camera, [_AS_IT_WAS, _AS_IT_IS])
            return {"cameras": cameras if self._film_camera == _AS_IT_WAS else cameras[-1:]}

        write = partial(
            film_replay, self._live.seen.equipment, replay, coordinates=self._shell.settings.coordinates
        )
        self._shell.dialog = FilmDialog(self._shell, _STEM, write, camera_row, replay.duration_s)

    def _model(self) -> None:
        save_in_job(
            self._shell, "Save a model", MODEL_SUFFIXES, _STEM, partial(goishi.export, self._live.seen)
        )
