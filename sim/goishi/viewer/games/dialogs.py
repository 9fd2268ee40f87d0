"""The dialogs that start a new game, and that choose who carries one on."""

from collections.abc import Callable, Mapping
from copy import copy
from importlib.util import find_spec

from imgui_bundle import imgui

from goishi.core.color import Color
from goishi.equipment.equipment import Equipment, matching_board
from goishi.equipment.materials import MATERIALS
from goishi.equipment.stones import CATALOGUE_MM, StoneSpec
from goishi.errors import GoishiError, InputError, blaming
from goishi.game.players import ENGINE, GNU_GO, HUMAN, Names, available_players
from goishi.records.kinds import AnyGameConfig, game_config_from
from goishi.records.tree import printable
from goishi.rules.go.notation import parse_board
from goishi.rules.go.rulesets import RULESETS
from goishi.rules.voronoi.config import RULES_NAME
from goishi.typed_values import number
from goishi.viewer import widgets
from goishi.viewer.fonts import fonts
from goishi.viewer.settings import Settings
from goishi.viewer.shell import Dialog
from goishi.viewer.theme import WARNING
from goishi.viewer.widgets import em
from goishi_meshes import SHAPES, ShapeError

Equip = Callable[[Equipment], Equipment]
People = Mapping[Color, str]  # the names of those who play in person, as far as they are known

_PLAYERS = {
    HUMAN: "A person",
    GNU_GO: "GNU Go",
    "montecarlo": "Monte Carlo bot (weak)",
    "shapes": "Shapes bot (weaker)",
    "random": "Random bot",
    ENGINE: "Another GTP engine",
}
_RULES = {name: rules.name for name, rules in RULESETS.items()} | {"new-zealand": "New Zealand"}
_MATERIALS = {"": "Slate and shell", "glass": "Glass", "melamine": "Melamine"}
_HANDICAPS = {0: "None"} | {stones: f"{stones} stones" for stones in range(2, 10)}
_LONGEST_NAME = 40
_SELECTED = imgui.InputTextFlags_.auto_select_all


def _pick(name: str, chosen: str, labels: Mapping[str, str]) -> str:
    """A drop-down list of keys by their labels. A key that is not among them gives way to the first."""
    keys = {label: key for key, label in labels.items()}
    return keys[widgets.choice(f"##{name}", labels.get(chosen, next(iter(keys))), [*keys])]


class Confirmation(Dialog):
    """Asks before something that cannot be undone. Enter does it."""

    def __init__(self, title: str, question: str, verb: str, act: Callable[[], object]) -> None:
        self.title = title
        self._question = question
        self._verb = verb
        self._act = act

    def draw(self) -> bool:
        widgets.text(self._question)
        is_confirmed = imgui.button(self._verb, (em(6), 0)) or widgets.entered()
        if is_confirmed:
            self._act()
        imgui.same_line()
        return imgui.button("Cancel", (em(6), 0)) or is_confirmed


class _PlayersDialog(Dialog):
    """A choice of both players, and a button that starts their game or says why it cannot."""

    def __init__(self, names: Names) -> None:
        self._available = {on_grid: available_players(on_grid) for on_grid in (False, True)}
        self._kinds = {
            color: ENGINE if ":" in name else name.strip().lower() for color, name in names.items()
        }
        self._commands = {color: name.partition(":")[2] for color, name in names.items()}
        self._people: dict[Color, str] = {}  # in a dialog that asks for their names
        self._problem = ""

    def _names(self) -> Names:
        if any(kind == ENGINE and not self._commands[color].strip() for color, kind in self._kinds.items()):
            raise InputError("type the command that starts the engine")
        return {c: kind + self._commands[c] if kind == ENGINE else kind for c, kind in self._kinds.items()}

    def _draw_players(self, on_grid: bool) -> None:
        kinds = [*self._available[on_grid], *[ENGINE] * on_grid]
        for color in Color:
            widgets.field(color.title(), 12.5)
            kind = self._kinds[color] if self._kinds[color] in kinds else kinds[1]
            self._kinds[color] = _pick(color.title(), kind, {kind: _PLAYERS[kind] for kind in kinds})
            if on_grid and GNU_GO not in kinds:
                imgui.set_item_tooltip("Install GNU Go (gnugo), and it is offered here.")
            if kind == ENGINE:
                imgui.same_line()
                imgui.set_next_item_width(-1)
                _, self._commands[color] = imgui.input_text_with_hint(
                    f"##{color.title()}'s command", "Its command", fonts.cover(self._commands[color])
                )
            elif kind == HUMAN and color in self._people:
                imgui.same_line()
                imgui.set_next_item_width(-1)
                name = fonts.cover(self._people[color][:_LONGEST_NAME])
                _, self._people[color] = imgui.input_text_with_hint(f"##{color.title()}'s name", "Name", name)

    def _draw_buttons(self, verb: str, start: Callable[[], object]) -> bool:
        imgui.spacing()
        if imgui.button(verb, (em(6), 0)) or widgets.entered():
            try:
                start()
            except (GoishiError, ShapeError, OSError) as error:
                problem = str(error).replace("`", "")
                self._problem = f"{problem[:1].upper()}{problem[1:]}."
            else:
                return True
        imgui.same_line()
        is_cancelled = imgui.button("Cancel", (em(6), 0))
        if self._problem:  # below the buttons, which thus stay in their place
            widgets.text(self._problem, WARNING)
        return is_cancelled


class CarryOnDialog(_PlayersDialog):
    title = "Carry on the game"

    def __init__(self, names: Names, on_grid: bool, start: Callable[[Names], object]) -> None:
        super().__init__(names)
        self._on_grid, self._start = on_grid, start

    def draw(self) -> bool:
        widgets.text("Who plays on from this move?")
        self._draw_players(self._on_grid)
        return self._draw_buttons("Play on", lambda: self._start(self._names()))


class NewGameDialog(_PlayersDialog):
    title = "New game"

    def __init__(
        self,
        settings: Settings,
        people: People,
        start: Callable[[AnyGameConfig, Equip, Names, People], object],
    ) -> None:
        self._settings, self._start = settings, start
        self._game = game = copy(settings.new_game)
        super().__init__({Color.BLACK: game.black, Color.WHITE: game.white})
        self._people = {color: people.get(color, "") for color in Color}
        self._rules = _RULES | ({RULES_NAME: "Voronoi (no grid)"} if find_spec("voronoi_go") else {})

    def draw(self) -> bool:
        self._draw_players(self._game.rules != RULES_NAME)
        imgui.separator()
        self._draw_board()
        self._draw_rules()
        self._draw_stones()
        return self._draw_buttons("Start", self._start_game)

    def _draw_board(self) -> None:
        game = self._game
        widgets.field("Board", 5)
        _, game.board = imgui.input_text("##Board", game.board, _SELECTED)
        imgui.set_item_tooltip("The lines each way, or columns by rows, as in 9x13.")
        for lines in ("9", "13", "19"):
            imgui.same_line(spacing=em(0.8))
            if imgui.radio_button(f"{lines} × {lines}", game.board == lines):
                game.board = lines

    def _draw_rules(self) -> None:
        game = self._game
        widgets.field("Rules")
        game.rules = _pick("Rules", game.rules, self._rules)
        imgui.begin_disabled(game.rules == RULES_NAME)
        widgets.field("Handicap", 7)
        labels = {str(stones): label for stones, label in _HANDICAPS.items()}
        game.handicap = int(_pick("Handicap", str(game.handicap * (game.rules != RULES_NAME)), labels))
        if game.handicap:
            imgui.same_line()
            _, game.free_handicap = imgui.checkbox("Black places them", game.free_handicap)
        imgui.end_disabled()
        usual = game_config_from(parse_board("19"), game.rules, None, game.handicap).komi
        widgets.field("Komi", 7)
        _, game.komi = imgui.input_text_with_hint("##Komi", f"{usual:g}", game.komi, _SELECTED)
        imgui.set_item_tooltip("White's points for playing second. Leave it empty for the usual komi.")

    def _draw_stones(self) -> None:
        game = self._game
        widgets.field("Stones", 8.5)
        game.material = _pick("Material", game.material, _MATERIALS)
        imgui.same_line()
        imgui.set_next_item_width(em(6.5))
        game.shape = _pick("Shape", game.shape, {name: name.title() for name in SHAPES})
        imgui.same_line()
        imgui.set_next_item_width(-1)
        game.size = int(_pick("Size", str(game.size), {str(size): f"Size {size}" for size in CATALOGUE_MM}))
        imgui.set_item_tooltip("The Japanese size number. A higher one is a thicker stone.")

    def _start_game(self) -> None:
        game, names = self._game, self._names()
        with blaming("the komi", ValueError):
            komi = number(game.komi) if game.komi.strip() else None
        config = game_config_from(
            parse_board(game.board), game.rules, komi, game.handicap, game.free_handicap
        )
        spec = StoneSpec(game.size, material=MATERIALS.get(game.material), shape=game.shape)
        black, white = (spec._replace(color=color).kind() for color in Color)
        typed = {color: _tidied(name) for color, name in self._people.items()}
        people = {color: name for color, name in typed.items() if name and names[color] == HUMAN}
        self._start(
            config, lambda usual: Equipment(matching_board(usual.goban, black), black, white), names, people
        )
        game.black, game.white = (names[color] for color in Color)
        self._settings.new_game = game


def _tidied(name: str) -> str:
    """Return a person's name on one line, with no control characters, and cut to a length that fits."""
    return " ".join(printable(name.encode(errors="replace")).split())[:_LONGEST_NAME]
