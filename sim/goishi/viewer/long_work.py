"""Saving that takes a while, such as a film's: how it starts, its progress bar, and Cancel."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from imgui_bundle import imgui

from goishi.errors import InputError
from goishi.files import require_replaceable
from goishi.viewer import widgets
from goishi.viewer.controls import FILE, Control
from goishi.viewer.file_choice import choose_file
from goishi.viewer.saving_process import SavingProcess
from goishi.viewer.shell import Shell
from goishi.viewer.widgets import em

_BAR_EMS = (3.0, 30.0)  # the least and the greatest width of the progress bar


def save_in_job(
    shell: Shell, title: str, suffixes: Sequence[str], stem: str, write: Callable[[Path], object]
) -> None:
    """Ask for a file to save under, and have another process `write` it while the window goes on.

    `write` is pickled. Each bar that it makes with `core.progress.progress` shows in the window.
    """

    def start(path: Path) -> None:
        if any(job.path.resolve() == path.resolve() for job in shell.jobs):
            raise InputError(f"{path.name} is already being saved")
        require_replaceable(path)
        shell.jobs.append(SavingProcess(path, write))
        shell.say("")

    choose_file(shell, title, suffixes, start, f"{stem}{suffixes[0]}")


def cancel_controls(shell: Shell) -> list[Control]:
    """Return a menu item for each file that is being saved, which cancels that."""
    return [Control(FILE, f"Cancel saving {job.path.name}", job.cancel) for job in shell.jobs]


def draw_progress(shell: Shell, right: float) -> None:
    """Lay out the oldest job's progress and its Cancel, in the room that the line has as far as `right`."""
    if not shell.jobs:
        return
    job = shell.jobs[0]
    style = imgui.get_style()
    button = imgui.calc_text_size("Cancel").x + 2 * style.frame_padding.x + 2 * style.item_spacing.x
    width = min(right - em() - button - imgui.get_cursor_pos_x(), em(_BAR_EMS[1]))
    if width < em(_BAR_EMS[0]):
        return  # the File menu can still cancel
    words = describe(job) + (f" (and {len(shell.jobs) - 1} more)" if shell.jobs[1:] else "")
    if shell.finished:
        words = f"Quitting after this. {words}"
    if imgui.calc_text_size(words).x > width - em():
        words = _how_far(job)

    imgui.set_cursor_pos_x(right - em() - button - width)
    imgui.push_style_color(imgui.Col_.plot_histogram, style.color_(imgui.Col_.button_active))
    imgui.progress_bar(_share_done(job), (width, 0), "")
    imgui.pop_style_color()
    if imgui.begin_item_tooltip():
        for each in shell.jobs:
            imgui.text_unformatted(widgets.label(describe(each)))
        imgui.end_tooltip()
    # The bar's own label would slide along with its end.
    corner = imgui.get_item_rect_min() + style.frame_padding
    imgui.get_window_draw_list().add_text(corner, imgui.get_color_u32(imgui.Col_.text), widgets.label(words))
    if imgui.button("Cancel##saving"):
        job.cancel()


def describe(job: SavingProcess) -> str:
    """Return a job's state in words, such as `Saving a.mp4: frame 20 of 90, about 7 s left`."""
    stage = job.stage
    if stage and stage.left_s is not None:
        when = f"about {_duration(stage.left_s)} left"
    else:
        when = f"{_duration(time.monotonic() - job.started_at)} so far"
    return f"Saving {job.path.name}: {_how_far(job)}, {when}"


def _how_far(job: SavingProcess) -> str:
    stage = job.stage
    if not stage:
        return "preparing"
    return f"{stage.unit} {stage.done:,}" + (f" of {stage.total:,}" if stage.total else "")


def _share_done(job: SavingProcess) -> float:
    return job.stage.done / job.stage.total if job.stage and job.stage.total else 0.0


def _duration(seconds: float) -> str:
    return f"{math.ceil(seconds)} s" if seconds < 100 else f"{seconds / 60:.0f} min"
