"""Mending a failed candidate with no model."""
