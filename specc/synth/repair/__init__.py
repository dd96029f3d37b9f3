"""Repairs a failed candidate with one small edit, without asking a model."""
