import io

from goishi.go.terms import Terms
from goishi.players.bots import RandomBot
from goishi.servers.gtp import GtpServer

DIALOGUE = [
    ("1 protocol_version", "=1 2"),
    ("  known_command\tgenmove  # a comment\r", "= true"),
    ("known_command juggle", "= false"),
    ("7 juggle", "?7 unknown command"),
    ("boardsize 26", "? unacceptable size"),
    ("boardsize nine", "? syntax error"),
    ("boardsize 9", "="),
    ("fixed_handicap 10", "? invalid number of stones"),
    ("set_free_handicap A1 A1", "? bad vertex list"),
    ("fixed_handicap 2", "= C3 G7"),
    ("place_free_handicap 2", "? board not empty"),
    ("undo", "? cannot undo"),
    ("boardsize 3", "="),
    ("komi nan", "? syntax error"),
    ("play B b1", "="),
    ("play black B2", "="),
    ("play w b2", "? illegal move"),
    ("play w k9", "? illegal move"),
    ("play red a1", "? syntax error"),
    ("play w", "? syntax error"),
    ("play WHITE a1", "="),
    ("undo", "="),
    ("komi 0.5", "="),
    ("play white PASS", "="),
    ("showboard", "= \n   A B C\n 3 . . . 3\n 2 . X . 2\n 1 . X . 1\n   A B C"),
    ("final_score", "= B+6.5"),
    ("final_status_list alive", "= B1\nB2"),
    ("genmove b", "= pass"),
    ("name " + "x" * 30_000, "? line too long"),
    ("quit", "="),
]


def test_a_dialogue():
    requests, replies = "\n\n# nothing\n".join(request for request, _ in DIALOGUE) + "\nname\n", io.StringIO()
    GtpServer(Terms(), RandomBot()).serve(io.StringIO(requests), replies)
    assert [reply.rstrip() for reply in replies.getvalue().split("\n\n")] == [
        *(reply for _, reply in DIALOGUE),
        "",
    ]
