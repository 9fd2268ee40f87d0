"""How the window sees the table, so that a picture or a film of another size can see it the same way."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

from goishi.graphics.camera import Camera, Size, Viewpoint


class ShownView(NamedTuple):
    """The window's camera, and the size of its picture."""

    name: str | None  # one of VIEWS, or None if the user has moved the camera
    camera: Camera
    size: Size

    def camera_for(self, size: Size) -> Camera:
        """Return the camera for a picture of another size. A narrower one sees more, and so loses nothing."""
        widening = max((self.size[0] / self.size[1]) / (size[0] / size[1]), 1)
        field_deg = 2 * math.degrees(math.atan(widening * self.camera.tangent))
        return replace(self.camera, field_deg=field_deg)

    def framing_for(self, size: Size) -> dict[str, Any]:
        """Return the keywords of `video.Framing` for a film of this size. A named camera may move in it."""
        if self.name:
            return {"camera": self.name}
        camera = self.camera_for(size)
        return {
            "camera": Viewpoint(camera.yaw_deg, camera.pitch_deg, camera.distance_mm),
            "look_at_mm": camera.target_mm,
            "fov_deg": camera.field_deg,
        }
