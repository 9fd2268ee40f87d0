"""What counts as a trial's success, such as `drift_mm <= 5`. The text is parsed, and never run."""

import ast
import difflib
import math
import warnings
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from goishi.errors import InputError
from goishi.lab.sweep.columns import WORDS

_MOST_CHARACTERS = 300
_SIGNS = str.maketrans({"≤": "<=", "≥": ">=", "≠": "!=", "−": "-"})
_COMPARISONS = {
    ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal,
    ast.Eq: np.equal, ast.NotEq: lambda left, right: (left < right) | (left > right),
}  # fmt: skip
_FORM = "compare columns with plain numbers, as in 'drift_mm <= 5 and abs(rest_y_mm) < 2', or 'face == up'"


def require_column(keyword: str, name: str, columns: Collection[str]) -> str:
    """The one column that has this name, with or without its unit. Raises InputError, with a suggestion."""
    for unit in ("", "_mm", "_deg", "_s", "_rad_s", "_hz"):
        if (column := name.strip().lower().replace("-", "_") + unit) in columns:
            return column
    meant = difflib.get_close_matches(name.lower(), columns, 1)
    advice = f"did you mean {meant[0]}?" if meant else f"it can name {', '.join(columns) or 'nothing here'}"
    raise InputError(f"`{keyword}` cannot name {name!r}; {advice}")


def _misused_words(name: str) -> InputError:
    words = WORDS[name]
    return InputError(
        f"`success` can ask if {name} is one of {', '.join(words)}, as in '{name} == {words[0]}'"
    )


class Criterion:
    """Comparisons of a table's columns, joined by `and`, `or` and `not`. Raises InputError for other text."""

    def __init__(self, text: str, types: Mapping[str, type]) -> None:
        self.text = " ".join(text.split())
        self.limits: dict[str, list[float]] = {}  # each column that it names, and the numbers set against it
        self._known = [name for name, kind in types.items() if kind is not str or name in WORDS]
        if len(self.text) > _MOST_CHARACTERS:
            raise InputError(f"`success` may have {_MOST_CHARACTERS} characters at most")
        try:
            with warnings.catch_warnings(action="ignore"):  # Python's own advice, as on `5and`
                self._tree = ast.parse(self.text.translate(_SIGNS).lower(), mode="eval").body
            self._holds(self._tree, None)
        except InputError:
            raise
        except (SyntaxError, ValueError, OverflowError) as error:
            raise InputError(f"`success` cannot be {self.text!r}; {_FORM}") from error
        if not self.limits:
            raise InputError(f"`success` names no column; {_FORM}")

    def met(self, columns: Mapping[str, Any]) -> Any:
        """Return whether each trial succeeded, given an array for each column.

        A column of words holds each one's index in WORDS. No comparison with NaN holds.
        """
        return self._holds(self._tree, columns)

    def _holds(self, node: ast.expr, columns: Mapping[str, Any] | None) -> Any:
        match node:
            case ast.BoolOp(joint, parts):
                join = np.logical_and if isinstance(joint, ast.And) else np.logical_or
                return join.reduce(np.broadcast_arrays(*(self._holds(part, columns) for part in parts)))
            case ast.UnaryOp(ast.Not(), part):
                return np.logical_not(self._holds(part, columns))
            case ast.Name("settled"):
                return self._value(node, columns) == 1
            case ast.Compare(ast.Name(name), [sign], [word]) if name in WORDS:
                return self._compares_with_word(name, sign, word, columns)
            case ast.Compare(word, [sign], [ast.Name(name)]) if name in WORDS:
                return self._compares_with_word(name, sign, word, columns)
            case ast.Compare(first, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
                holds: Any = True
                for sign, sides in zip(signs, pairwise([first, *others]), strict=True):
                    values = [self._value(side, columns) for side in sides]
                    holds = holds & _COMPARISONS[type(sign)](*values)  # type: ignore[operator]
                    for side, number in zip(sides, reversed(values), strict=True):
                        if columns is None and isinstance(side, ast.Name) and math.isfinite(number):
                            self.limits.get(side.id, []).append(number)
                return holds
        raise SyntaxError

    def _compares_with_word(
        self, name: str, sign: ast.cmpop, word: ast.expr, columns: Mapping[str, Any] | None
    ) -> Any:
        """Return whether a column of words is, or is not, one word, which may stand in quotes or bare."""
        self.limits.setdefault(require_column("success", name, self._known), [])
        match sign, word:
            case ast.Eq() | ast.NotEq(), ast.Name(text) | ast.Constant(str() as text) if text in WORDS[name]:
                compare = _COMPARISONS[type(sign)]
                return compare(columns[name] if columns else math.nan, WORDS[name].index(text))  # type: ignore[operator]
        raise _misused_words(name)

    def _value(self, node: ast.expr, columns: Mapping[str, Any] | None) -> Any:
        """A term's value. Without columns, it only notes which ones are named."""
        match node:
            case ast.Constant(int() | float() as number):
                return float(number)
            case ast.Name("true" | "false" as truth):
                return float(truth == "true")
            case ast.Name(name) if columns is None:
                node.id = require_column("success", name, self._known)
                if node.id in WORDS:
                    raise _misused_words(node.id)
                self.limits.setdefault(node.id, [])
                return math.nan
            case ast.Name(name) if columns is not None:
                return columns[name]
            case ast.UnaryOp(ast.USub(), term):
                return -self._value(term, columns)
            case ast.Call(ast.Name("abs"), [term], []):
                return abs(self._value(term, columns))
        raise SyntaxError
