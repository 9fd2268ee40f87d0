"""Asks the user before work that is not saved is given up."""

from collections.abc import Callable, Sequence
from functools import partial

from imgui_bundle import imgui

from goishi.viewer import widgets
from goishi.viewer.mode import Mode, Unsaved
from goishi.viewer.shell import Dialog, Shell


def ask_about_unsaved(shell: Shell, modes: Sequence[Mode], verb: str, then: Callable[[], object]) -> None:
    """Call `then` once the user has saved or given up each mode's unsaved work, and never if they cancel.

    `verb` says what is about to happen, as in "Quit".
    """
    for index, mode in enumerate(modes):
        if unsaved := mode.unsaved:
            go_on = partial(ask_about_unsaved, shell, modes[index + 1 :], verb, then)
            shell.dialog = UnsavedDialog(shell, unsaved, verb, go_on)
            return
    then()


class UnsavedDialog(Dialog):
    """Offers to save some work, to give it up, or to stay. Enter never gives it up."""

    title = "Unsaved work"

    def __init__(self, shell: Shell, unsaved: Unsaved, verb: str, then: Callable[[], object]) -> None:
        self._shell = shell
        self._unsaved = unsaved
        self._verb = verb
        self._then = then

    def draw(self) -> bool:
        widgets.text(self._unsaved.warning)
        imgui.spacing()
        if save := self._unsaved.save:
            if imgui.button("Save", (widgets.em(6), 0)) or widgets.entered():
                return self._shell.attempt(partial(save, self._then))
            imgui.same_line()
        if imgui.button("Cancel", (widgets.em(6), 0)) or (not save and widgets.entered()):
            return True
        imgui.same_line()
        if imgui.button(f"{self._verb} without saving"):
            self._shell.attempt(self._then)
            return True
        return False
