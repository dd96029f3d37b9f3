"""Symbolic execution with CrossHair."""
