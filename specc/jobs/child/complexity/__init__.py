"""Measures how a unit's cost grows with the size of its input."""
