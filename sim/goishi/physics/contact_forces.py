"""The contacts that bear a force, as objects and as CSV."""

import csv
import io
import os
from pathlib import Path
from typing import NamedTuple

from goishi.core.pose import Vector
from goishi.files import write_whole
from goishi.files.tables import as_cell

NEWTONS_PER_G_MM_S2 = 1e-6
_HEADINGS = "stone,other,x_mm,y_mm,z_mm,nx,ny,nz,fx_n,fy_n,fz_n,tx_n_mm,ty_n_mm,tz_n_mm"


class Contact(NamedTuple):
    """A place at which a stone is pushed by another stone or by a solid, which gets the opposite force."""

    stone: int  # its id
    other: int | str  # another stone's id, or what the solid is: "floor", "wall", "board", "bowl" and so on
    position_mm: Vector
    normal: Vector  # towards `stone`
    force_n: Vector  # on `stone`, with its friction
    torque_n_mm: Vector  # on `stone`, from the resistance to rolling and spinning


class Contacts(tuple[Contact, ...]):
    """A tuple of contacts, in the order of their stones. Each contact between two stones is in it once."""

    __slots__ = ()

    def __repr__(self) -> str:
        with_solids = sum(isinstance(contact.other, str) for contact in self)
        return f"<Contacts: {len(self) - with_solids:,} between stones, {with_solids:,} with solids>"

    def write_csv(self, path: str | os.PathLike[str]) -> None:
        """Write a row for each contact. Raises InputError if the file cannot be written."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(_HEADINGS.split(","))
        for stone, other, position, normal, force, torque in self:
            numbers = [f"{number:.9g}" for number in (*position, *normal, *force, *torque)]
            writer.writerow([stone, as_cell(other), *numbers])
        write_whole(Path(path), text.getvalue().encode())


def solid_noun(name: str) -> str:
    """Return what a solid is, given its name in a scene: "wall" for "near wall", and "leg" for "leg 2"."""
    return next((word for word in reversed(name.split()) if not word.isdecimal()), name)
