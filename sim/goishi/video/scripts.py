"""What happens in front of the camera: the moments of a game, a sandbox, a wobble or stones at rest."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from goishi.appearance.props import hand_props
from goishi.clips.playback import Playback
from goishi.core.progress import progress
from goishi.equipment.equipment import Equipment
from goishi.equipment.stones import Stone, StoneKind
from goishi.game.bowls import Bowls
from goishi.game.sandbox.history import StillSandbox
from goishi.game.sandbox.sandbox import Sandbox
from goishi.game.table import Table
from goishi.graphics.camera import CLOSE_PITCH_DEG, Camera, close_up
from goishi.graphics.follower import Follower, Watched
from goishi.graphics.rig import Rig
from goishi.graphics.snapshot import Snapshot
from goishi.video.cameras import points_on, stones_camera, table_camera
from goishi.video.filming import Moment, on_no_points
from goishi.video.lineup import Lineup, row_of, without_runaways
from goishi.video.shutter import expose
from goishi.video.spec import Framing, Output

LAST_LOOK_S = 0.6  # how long a film goes on once everything is at rest
_SANDBOX_PATIENCE_S = 60.0


def game_moments(
    table: Table,
    last: int,
    framing: Framing,
    output: Output,
    lift_dead: bool = False,
    draw_marks: Callable[[Playback, Snapshot], Snapshot] | None = None,
) -> Iterator[Moment]:
    """Yield the frames in which a table plays from its present turn to the `last`. The table moves on.

    With `lift_dead` the counted dead stones then go to the lids, and a picture has them there already.
    `draw_marks` takes the playback and each snapshot of it, and returns the snapshot to show.
    """
    bowls = Bowls.filled(table.equipment)
    first = table.lifting()[1] if lift_dead and output.is_still else table.layout
    will_lift = lift_dead and not output.is_still
    playback = Playback([*first.stones, *bowls.stones(first)])
    follower = Follower(table.equipment)
    rig = Rig(table_camera(framing, follower, Watched(table.last_played, playback.stones), output))
    until_next_s = 0.0
    last_look_s = LAST_LOOK_S
    points = on_no_points(first.stones)
    if table.on_grid:
        points |= {stone.id: spot.name for spot, stone in first.board.items()}
    overlay = coming = table.overlay(framing.connections)  # it changes once the stone is on its spot

    def look() -> Snapshot:
        last_stone = table.last_played if framing.mark_last else None
        snapshot = Snapshot(
            playback.stones,
            marked=last_stone.id if last_stone and playback.has_landed(last_stone) else None,
            overlay=overlay if playback.busy else coming,
            coordinates=framing.coordinates,
        )
        return draw_marks(playback, snapshot) if draw_marks else snapshot

    clip_left_s = 0.0
    with progress("Filming", "frame") as bar:
        while last_look_s > 0:
            while table.turn < last and until_next_s <= 0:
                before = table.layout
                clip = bowls.extend(table.redo(), before, table.solver)
                playback.add(clip)
                overlay, coming = coming, table.overlay(framing.connections)
                watched = Watched(table.last_played, [*before.stones, *table.layout.stones])
                rig.goal = table_camera(framing, follower, watched, output)
                is_set_up = not table.last_change.played  # such as a handicap, which is not hurried
                until_next_s += max(framing.pace_s, clip.duration_s) if is_set_up else framing.pace_s
                clip_left_s = clip.duration_s
            if will_lift and table.turn == last and not playback.busy:
                playback.add(table.lifting()[0])
                will_lift = False
            yield expose(look, playback.advance, rig.camera, output)._replace(points=points)
            rig.advance(output.frame_s)
            until_next_s -= output.frame_s
            clip_left_s -= output.frame_s
            # The moves ahead are not simulated yet, so the film's length is an estimate.
            ahead_s = max(clip_left_s, 0) + (last - table.turn) * framing.pace_s
            bar.total = bar.n + 1 + math.ceil(ahead_s / output.frame_s + last_look_s * output.frame_rate)
            bar.update()
            if table.turn == last and not (playback.busy or will_lift):
                last_look_s -= 1 / output.frame_rate


def sandbox_moments(sandbox: Sandbox | StillSandbox, framing: Framing, output: Output) -> Iterator[Moment]:
    """Yield the frames of a sandbox from now until it is at rest. Its time passes, unless it is a picture."""
    follower = Follower(sandbox.equipment)

    def camera() -> Camera:
        stones = list(sandbox.stones.values())
        return table_camera(framing, follower, Watched(max(stones, default=None), stones), output)

    def look() -> Snapshot:
        return Snapshot(
            sandbox.all_stones,
            coordinates=framing.coordinates,
            lifted_bowls=sandbox.lifted_bowls,
            props=hand_props(sandbox.hand),
        )

    rig = Rig(camera())
    points = on_no_points(sandbox.stones.values())
    last_look_s = LAST_LOOK_S
    frames = output.most_frames or math.ceil(_SANDBOX_PATIENCE_S / output.frame_s)
    for _ in progress("Filming", "frame", iter(range(frames))):
        yield expose(look, sandbox.advance, rig.camera, output)._replace(points=points)
        rig.goal = camera()
        rig.advance(output.frame_s)
        if not sandbox.busy:
            last_look_s -= 1 / output.frame_rate
        if last_look_s <= 0:
            return


def wobble_moments(lineup: Lineup, framing: Framing, output: Output) -> Iterator[Moment]:
    """Yield the frames of stones from their release until they rest.

    A picture has the release, beside the whole plot.
    """
    # A picture shows only the release, so it needs no room for where the stones go.
    close = (lineup.close_camera if output.is_still else lineup.camera)(lineup.poised, output.resolution)
    subject_mm = points_on(lineup.poised) if output.is_still else lineup.subject_mm(output.resolution)
    first = stones_camera(framing, close, subject_mm, lineup.equipment, output)
    follows = framing.camera not in ("seat", "overhead") and not framing.look_at_mm
    rig = Rig(first)
    playback = Playback(lineup.poised)
    playback.add(lineup.clip)
    in_bowls = Bowls.filled(lineup.equipment).stones()
    frames = math.ceil(lineup.clip.duration_s / output.frame_s + LAST_LOOK_S * output.frame_rate / 2)

    def look() -> Snapshot:
        return Snapshot(
            [*without_runaways(playback.stones), *in_bowls],
            coordinates=framing.coordinates,
            props=lineup.coverings,
        )

    for frame in progress("Filming", "frame", range(min(frames, output.most_frames or frames))):
        stones = playback.stones
        time_s = lineup.clip.duration_s if output.is_still else frame * output.frame_s
        inset = lineup.plot(time_s) if framing.plot else None
        moment = expose(look, playback.advance, rig.camera, output)
        yield moment._replace(inset=inset, points=on_no_points(stones))
        if follows:
            rig.goal = replace(first, target_mm=lineup.camera(stones, output.resolution).target_mm)
        rig.advance(output.frame_s)


def portrait(kinds: Sequence[StoneKind], framing: Framing, output: Output) -> tuple[Equipment, Moment]:
    """Return the equipment for stones that lie in a row, and their picture."""
    equipment, pitch_mm, along_mm = row_of(kinds, 1.15)
    stones = [Stone(index, kind, kind.lying_at(along_mm[index], 0.0)) for index, kind in enumerate(kinds)]
    focus_mm = 0.0, 0.0, max(kind.shape.height_mm for kind in kinds) / 2
    close = close_up(focus_mm, pitch_mm * (len(kinds) + 0.7), output.resolution, CLOSE_PITCH_DEG)
    camera = stones_camera(framing, close, points_on(stones), equipment, output)
    snapshot = Snapshot([*stones, *Bowls.filled(equipment).stones()])
    return equipment, Moment(snapshot, camera, [], points=on_no_points(stones))
