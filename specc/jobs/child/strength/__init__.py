"""Alters the results of accepted code, and counts how many of them the spec refuses."""
