"""A film, measured: the stone's tilt against time, its shape and its colour."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from goishi.core.color import Color
from goishi.errors import InputError
from goishi.lab.fit.film.clock import at_one_pace, frame_times_s, slow_motion_fps
from goishi.lab.fit.film.opening import LEAST_FRAMES
from goishi.lab.fit.film.outline import Outline, proportioned
from goishi.lab.fit.film.reel import Reel
from goishi.lab.fit.film.tracking import Records, outline_of
from goishi.lab.fit.film.viewpoint import Likeness, View, fit_likeness, paced
from goishi.lab.fit.film.watching import Moments, watch
from goishi.lab.fit.fitting import paces_of
from goishi.lab.fit.measurement import Measurement, frame_step
from goishi.lab.fit.rolling import RollingDecay
from goishi.lab.fit.swings import LEAST_SWINGS, find_wobbles
from goishi.lab.fit.wobble import Wobble
from goishi_meshes import Shape

_MOST_RISE_DEG = 30
_MOST_SKEW_DEG = 40
_MOST_SAMPLES = 80  # frames, for the stone's shape


class Still(NamedTuple):
    """A picture that shows the stone well tilted."""

    picture: int  # its index in the film
    stamp_s: float  # in the file, or NaN if it cannot be sought by that
    played_s: float  # from the start of the film
    outline: Outline


class Film(NamedTuple):
    """What a film shows of a stone."""

    measurement: Measurement  # from rest, clockwise in the picture
    shape: Shape
    color: Color
    fps: float  # the rate at which the frames were shot
    view: View
    reel: Reel
    still: Still


def measure_film(
    path: Path,
    form: type[Shape],
    width_mm: Callable[[Color], float],
    fps: float | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Film:
    """Measure the rocking stone in a film. `width_mm` gives its width, once its colour has been seen.

    `fps` is the rate at which the frames were shot, whatever the file says. `progress` is called with the
    number of frames done and their total. Raises InputError, with the reason, if the film cannot be used.
    """
    reel = Reel(path)
    moments = watch(reel, form, progress)
    shot_fps = fps or _slowed_from_fps(reel, moments)
    used, seeming, wobbles = _seeming_wobbles(moments, shot_fps)
    is_rocking = np.isin(seeming.time_s, np.concatenate([wobble.frames.time_s for wobble in wobbles]))
    samples = moments.records[np.random.default_rng(0).permutation(used[is_rocking])[:_MOST_SAMPLES]]
    levels_deg = np.concatenate([wobble.level_deg(wobble.frames.time_s) for wobble in wobbles])
    level_rad = math.radians(np.median(levels_deg))
    likeness = fit_likeness(samples, form, level_rad)
    _require_side_view(likeness.view)
    color = _color(samples)

    time_s = seeming.time_s
    played_fps = 1 / frame_step(time_s)
    pace = _pace(max(wobbles, key=lambda wobble: wobble.swings), _shape(likeness, width_mm(color)))
    if shot_fps is None:
        shot_fps = slow_motion_fps(played_fps, pace)
        if shot_fps:
            time_s = frame_times_s(moments.stamps_s, moments.tick_s, shot_fps)[moments.seen[used]]
            pace *= shot_fps / played_fps
    likeness = paced(likeness, samples, pace)
    tilt_deg = np.degrees(likeness.tilts_rad(moments.records)[used])
    # The level stays where the swings put it, though the likeness places the outline a little otherwise.
    tilt_deg -= np.mean((tilt_deg - seeming.tilt_deg)[is_rocking]) + math.degrees(level_rad)

    most_tilted = samples[np.abs(samples["angle_rad"] - level_rad).argmax()]
    picture = int(most_tilted["picture"])
    moment = moments.seen[np.searchsorted(moments.records["picture"], picture)]
    played_s = float(moments.stamps_s[moment] - moments.stamps_s[0])
    return Film(
        measurement=Measurement(time_s, tilt_deg),
        shape=_shape(likeness, width_mm(color)),
        color=color,
        fps=round(shot_fps or played_fps, 2),
        view=likeness.view,
        reel=reel,
        still=Still(picture, moments.stamp_to_seek_s(picture), played_s, outline_of(most_tilted, form)),
    )


def _slowed_from_fps(reel: Reel, moments: Moments) -> float | None:
    """Return the rate that the camera noted, unless the stamps agree with it, since they are more exact."""
    if reel.noted_fps and abs(reel.noted_fps * frame_step(moments.stamps_s) - 1) > 0.02:
        return reel.noted_fps
    return None


def _shape(likeness: Likeness, width_mm: float) -> Shape:
    shape = proportioned(likeness.form, likeness.view.height, likeness.view.bevel, width_mm)
    return likeness.form(width_mm, round(shape.height_mm, 2), round(shape.bevel_mm, 2))


def _pace(wobble: Wobble, shape: Shape) -> float:
    """Return a release's frequency, over that which a stone of this shape has in the same swings."""
    time_s = wobble.frames.time_s
    paces = paces_of(wobble, time_s, RollingDecay(shape))
    return float(np.average(paces, weights=wobble.amplitude_deg(time_s) ** 2))


def _seeming_wobbles(
    moments: Moments, fps: float | None
) -> tuple[NDArray[np.intp], Measurement, list[Wobble]]:
    """Return the indices of the usable records, the outline's angle in them, and the releases in that angle.

    Raises InputError if there is no release.
    """
    records = moments.records
    all_s = frame_times_s(moments.stamps_s, moments.tick_s, fps)
    time_s, used = np.unique(all_s[moments.seen], return_index=True)
    seeming = Measurement(time_s, np.degrees(records["angle_rad"][used], dtype=float))
    keep = at_one_pace(seeming)
    used = used[keep]
    seeming = seeming.part(keep)
    try:
        if len(used) >= LEAST_FRAMES and np.ptp(seeming.tilt_deg) > 1:
            return used, seeming, find_wobbles(seeming)
    except InputError:
        pass
    advice = "let it rock from left to right, from about 10°, and film it at 60 frames a second or more"
    if len(records) < len(all_s) / 2:
        advice = f"use a background of another colour, {advice}"
    raise InputError(
        f"the stone, found in {len(records)} of its {len(all_s)} frames, makes no {LEAST_SWINGS} even "
        f"swings; {advice}"
    )


def _require_side_view(view: View) -> None:
    rise_deg = math.degrees(math.atan(abs(view.rise)))
    if rise_deg > _MOST_RISE_DEG:
        raise InputError(f"the camera looks down on the stone by about {rise_deg:.0f}°; bring it level")
    skew_deg = math.degrees(math.atan(abs(view.skew)))
    if skew_deg > _MOST_SKEW_DEG:
        raise InputError(
            f"the stone rocks about {skew_deg:.0f}° towards the camera; let it rock from left to right"
        )


def _color(samples: Records) -> Color:
    """Return the stone's colour.

    The wall counts, since a camera makes a white stone grey before a bright one, and a black before a dark.
    """
    stone, behind = np.median(samples["brightness"], axis=0)
    return Color.BLACK if stone < np.clip(0.7 * behind, 85, 115) else Color.WHITE
