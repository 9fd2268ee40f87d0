"""That the user's work is safe, and that the window says whether it is saved and what it waits for."""

from goishi import read_record
from goishi.viewer.games.autosave import games_folder
from goishi.viewer.games.recent import RecentGames
from tests.players.test_players import scripted
from tests.support.window import needs_desktop, window

OWN_CHOOSER = "import goishi.viewer.file_choice as choice; choice._LINUX_CHOOSERS = ()"


@needs_desktop
def test_a_game_that_has_outrun_its_file_says_so_and_is_not_left_without_a_question(tmp_path):
    path = tmp_path / "club.sgf"
    engine = scripted("hangs", tmp_path)  # after its first move
    arguments = "play", "--board", "5", "--speed", "4", "--white", engine
    with window(tmp_path, *arguments, size=(640, 400), prelude=OWN_CHOOSER) as game:
        game.writes("Waiting for you to play Black")
        game.do("key", "ctrl+Up", "ctrl+Return")
        game.says("No file (autosaved) - Script - Move 2")
        game.do("key", "ctrl+s")
        game.box("Name")
        game.passes(3)
        game.do("type", "club")
        game.do("key", "Return")
        game.says("club.sgf (saved)")
        assert [each.label for each in RecentGames().games] == ["club.sgf"]

        game.shows("A1", "white")
        game.click("D4")
        game.says("club.sgf (unsaved)")
        game.writes("Waiting for Script to move")
        newest, stale = RecentGames().games
        assert newest.label.startswith("Unsaved changes to club.sgf")
        assert read_record(newest.path).moves == 3
        assert read_record(stale.path).moves == 2

        for key in ("q", "ctrl+n"):
            game.do("key", key)
            game.writes("The game has changed since club.sgf was saved.")
            game.press("Cancel")
            game.hides("Cancel")
        game.do("key", "q")
        game.press("Save")
        assert game.process.wait(60) == 0
    assert read_record(path).moves == 3
    assert [each.path for each in RecentGames().games] == [str(path)]
    assert read_record(*games_folder().glob("*.sgf")).moves == 3
