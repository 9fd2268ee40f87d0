"""Whoever chooses the moves, other than a person: small bots, and GTP engines."""
