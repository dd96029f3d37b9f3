"""Finds the faults of a spec that show only when its Python runs."""
