"""Tries many variants of a unit in one process, for `audit` and for repairs."""
