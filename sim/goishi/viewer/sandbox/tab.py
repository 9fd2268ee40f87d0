"""The window's view of the sandbox."""

from goishi.equipment.equipment import Equipment
from goishi.viewer.sandbox.live import start_compiling
from goishi.viewer.sandbox.mode import SandboxMode
from goishi.viewer.shell import Tab


class SandboxTab(Tab[SandboxMode]):
    name = "Sandbox"

    def first_mode(self) -> SandboxMode:
        return SandboxMode(self.shell, Equipment(), 0, "auto")

    def prepare(self) -> None:
        if not self.mode:  # which would have seen to its own solver
            start_compiling(self.shell, "auto")
