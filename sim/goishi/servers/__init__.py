"""Goishi as a service to other programs."""
