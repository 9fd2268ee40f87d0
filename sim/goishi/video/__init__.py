"""Stills and films, with no display."""
