"""Runs some of a search's valid inputs again, to find bugs that no single call on one machine shows."""
