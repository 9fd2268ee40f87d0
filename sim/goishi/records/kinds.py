"""A new game of either kind: on a grid, or Voronoi Go."""

from goishi.errors import InputError
from goishi.go.rulesets import RULESETS, find_ruleset
from goishi.go.terms import Terms
from goishi.model.goban import Goban
from goishi.records.record import Record
from goishi.records.voronoi import VoronoiRecord
from goishi.voronoi.terms import RULES_NAME, USUAL_KOMI, VoronoiTerms

RULES_NAMES = (*RULESETS, RULES_NAME)

AnyTerms = Terms | VoronoiTerms
AnyRecord = Record | VoronoiRecord


def agree_terms(
    board: Goban, rules: str, komi: float | None, handicap: int = 0, free_handicap: bool = False
) -> AnyTerms:
    if rules.strip().lower() != RULES_NAME:
        try:
            ruleset = find_ruleset(rules)
        except InputError:
            raise InputError(
                f"the rules must be one of {', '.join(RULES_NAMES)}, not {rules[:30]!r}"
            ) from None
        return Terms.usual(board, ruleset, komi, handicap, free_handicap)
    if board.columns != board.rows:
        raise InputError(f"Voronoi Go is played on a square board, not {board.columns} × {board.rows}")
    if handicap:
        raise InputError("Voronoi Go has no handicap stones; change the komi instead")
    return VoronoiTerms(board.columns, USUAL_KOMI if komi is None else komi)


def new_record(terms: AnyTerms, black: str | None = None, white: str | None = None) -> AnyRecord:
    if isinstance(terms, Terms):
        return Record.new(terms, black, white)
    return VoronoiRecord(
        stones_across=terms.stones_across, komi=terms.komi, black_player=black, white_player=white
    )
