"""Stones on a table with no rules. Start reading at `sandbox.py`, which has the public class."""
