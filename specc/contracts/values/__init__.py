"""Describing, copying, comparing, printing and type-checking the values that pass through a call."""
