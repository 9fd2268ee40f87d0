"""Quitting, which first asks about unsaved work, and then waits for the files that are being saved."""

from functools import partial

from imgui_bundle import imgui

from goishi.graphics.plot import FAINT
from goishi.viewer import long_work, widgets
from goishi.viewer.shell import Dialog, Shell
from goishi.viewer.unsaved import ask_about_unsaved


def ask_to_quit(shell: Shell) -> None:
    """Finish the shell once the user's work is safe or given up. Asked again while it waits, do so now."""
    if shell.finished or isinstance(shell.dialog, QuittingDialog):
        _quit_now(shell)
    else:
        ask_about_unsaved(shell, shell.modes, "Quit", partial(_quit_after_jobs, shell))


def _quit_after_jobs(shell: Shell) -> None:
    if shell.jobs:
        shell.dialog = QuittingDialog(shell)
    else:
        shell.finished = True


def _quit_now(shell: Shell) -> None:
    for job in shell.jobs:
        job.cancel()
    shell.jobs.clear()
    shell.finished = True


class QuittingDialog(Dialog):
    """Waits for the files that are being saved, and keeps the user from work that the quitting would lose."""

    title = "Quitting"

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._jobs = list(shell.jobs)

    def draw(self) -> bool:
        shell = self._shell
        if any(job.failure for job in self._jobs):
            return True  # the window stays open, to show why
        if not shell.jobs:
            shell.finished = True
            return True
        widgets.text("The window closes once the saving is done.")
        widgets.text_line(
            widgets.shortened(long_work.describe(shell.jobs[0]), imgui.get_content_region_avail().x), FAINT
        )
        imgui.spacing()
        if imgui.button("Stay", (widgets.em(6), 0)):
            return True
        imgui.same_line()
        # The button lies where "Quit without saving" just was, so it ignores a double click's second half.
        if imgui.button("Cancel the saving and quit") and imgui.get_io().mouse_clicked_last_count[0] < 2:
            _quit_now(shell)
        return shell.finished
