"""Headless experiments on stones."""
