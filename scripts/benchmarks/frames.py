"""The window's frames at 1280 × 720 with a full board and full bowls, beside 361 plain spheres."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from tempfile import TemporaryDirectory

import moderngl
import numpy as np
import trimesh

from goishi import Equipment
from goishi.core.pose import Pose, orientation
from goishi.game.bowls import Bowls
from goishi.graphics.camera import Camera, whole_table_view
from goishi.graphics.context import headless_context
from goishi.graphics.follower import Follower, Watched
from goishi.graphics.snapshot import Snapshot
from goishi.viewer.display import Display
from goishi.viewer.frame import Box
from goishi.viewer.inset import INSET_SPAN
from scripts.benchmarks.board import full_board
from scripts.benchmarks.figures import Figure, scaled, timed
from tests.support.desktop import virtual_desktop

_SPHERE_VERTEX = """#version 330 core
uniform mat4 view_projection; in vec3 vertex; in vec3 centre; out float light;
void main() {
    light = 0.5 + 0.5 * vertex.z;
    gl_Position = view_projection * vec4(centre + 11 * vertex, 1);
}"""
_SPHERE_FRAGMENT = """#version 330 core
in float light; out vec4 colour; void main() { colour = vec4(light); }"""


def _median_ms(context: moderngl.Context, draw: Callable[[int], None], frames: int) -> float:
    """Leaving out the first two fifths, in which shaders compile and the quality adapts."""
    times = [timed(lambda frame=frame: (draw(frame), context.finish()))[0] for frame in range(frames)]
    return 1000 * statistics.median(times[2 * frames // 5 :])


def _spheres(
    context: moderngl.Context, screen: moderngl.Framebuffer, camera: Camera
) -> Callable[[int], None]:
    sphere, program = trimesh.creation.icosphere(3), context.program(_SPHERE_VERTEX, _SPHERE_FRAGMENT)
    program["view_projection"].write(camera.matrix(screen.size).T.astype("f4").tobytes())
    centres = np.array([stone.pose.position_mm for stone in full_board().stones], "f4")
    content = [
        (context.buffer(sphere.vertices.astype("f4")), "3f", "vertex"),
        (context.buffer(centres), "3f/i", "centre"),
    ]
    spheres = context.vertex_array(program, content, context.buffer(sphere.faces.astype("i4")))

    def draw(_: int) -> None:
        screen.use()
        screen.clear()
        context.enable_only(moderngl.DEPTH_TEST)
        spheres.render(instances=len(centres))

    return draw


def _first_frame_s(cache: str, size: tuple[int, int]) -> float:
    """From the command to the window's first picture."""
    with virtual_desktop() as desktop:
        started = time.perf_counter()
        environment = desktop.environment | dict.fromkeys(
            ("MESA_SHADER_CACHE_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), cache
        )
        command = [sys.executable, "-m", "goishi", "--resolution", "{}x{}".format(*size)]
        with subprocess.Popen(command, env=environment) as window:
            while " - " not in desktop.title:  # it is set once a frame has been shown
                if window.poll() is not None:
                    raise RuntimeError(
                        f"the window ended with status {window.returncode}, and showed nothing"
                    )
                time.sleep(0.05)
            seconds = time.perf_counter() - started
            window.terminate()
    return seconds


def measure(scale: float = 1.0) -> Iterator[Figure]:
    equipment, stones, context = Equipment(), full_board().stones, headless_context()
    stones += Bowls.filled(equipment).stones()  # more than a set, and so the most work
    size = scaled(1280, scale, 480), scaled(720, scale, 270)
    screen, camera = context.simple_framebuffer(size), whole_table_view(equipment, size)
    median_ms = partial(_median_ms, context, frames=scaled(50, scale, 2))
    baseline_ms = median_ms(_spheres(context, screen, camera))
    display, box = Display(context, screen), Box(0, 0, *size)

    inset = Box(0, 0, 300, 176)
    close = Follower(equipment).camera(Watched(stones[180], stones), inset.size, INSET_SPAN)

    def wobble(frame: int, with_inset: bool = False) -> None:
        stone = stones[180]
        pose = Pose(stone.pose.position_mm, orientation(0.1 * np.sin(frame), 0.0))
        snapshot = Snapshot([*stones[:180], stone._replace(pose=pose), *stones[181:]])
        display.draw(equipment, snapshot, camera, box, False)
        if with_inset:
            display.draw_inset(equipment, snapshot, close, inset, False)

    def orbit(frame: int, moving: bool = True) -> None:
        display.draw(equipment, Snapshot(stones), camera.orbited(frame, 0), box, moving)

    yield Figure(f"361 spheres of 1,280 triangles on {context.info['GL_RENDERER'][:20]}, ms", baseline_ms)
    yield Figure(
        "a frame in which one stone wobbles, over the spheres' time",
        median_ms(wobble) / baseline_ms,
        at_most=0.25,
    )
    yield Figure(
        "a wobbling frame with the close-up, over the spheres' time",
        median_ms(partial(wobble, with_inset=True)) / baseline_ms,
        at_most=0.5,
    )
    yield Figure("a frame while orbiting, over the spheres' time", median_ms(orbit) / baseline_ms, at_most=1)
    yield Figure(
        "a whole frame at the full quality, over the spheres' time",
        median_ms(lambda frame: orbit(frame, False)) / baseline_ms,
    )
    context.release()
    with TemporaryDirectory() as cache:
        for state in ("empty", "filled"):
            yield Figure(
                f"seconds to the first frame, shader cache {state}", _first_frame_s(cache, size), at_most=3
            )
