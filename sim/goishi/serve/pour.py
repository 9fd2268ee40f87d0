"""The request for a pour, whose fields follow from the pour's specification."""

from msgspec.structs import asdict

from goishi.lab.pour.spec import POUR_PARAMETERS
from goishi.library.experiments import pour
from goishi.serve.command import Command, with_fields
from goishi.serve.games import Answer, Games


class Pour(with_fields(POUR_PARAMETERS), Command, kw_only=True):  # type: ignore[misc]
    contacts: bool = False

    def run(self, games: Games) -> Answer:
        pile = pour(**{name: value for name, value in asdict(self).items() if name in POUR_PARAMETERS})
        if not self.contacts:
            return pile.describe()
        contacts = None if pile.contacts is None else [contact._asdict() for contact in pile.contacts]
        return pile.describe() | {"contacts": contacts}
