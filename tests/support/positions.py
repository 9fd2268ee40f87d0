"""Positions written as diagrams."""

from goishi import Color, Goban
from goishi.go.game import Game
from goishi.go.notation import parse_point
from goishi.go.rulesets import RULESETS
from goishi.go.steps import Setup
from goishi.go.terms import Terms
from goishi.model.goban import Point

MARKS = {"X": Color.BLACK, "O": Color.WHITE}


def position(diagram, rules="japanese", **terms):
    rows = [line.split() for line in diagram.strip().splitlines()][::-1]
    game = Game(Terms(Goban(len(rows[0]), len(rows)), RULESETS[rules], **terms))
    marks = {Point(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
    game.replay(Setup({point: MARKS[mark] for point, mark in marks.items() if mark in MARKS}))
    return game


def play(game, *moves):
    for move in moves:
        game.play(None if move == "pass" else parse_point(move))
