"""Writes the tests of an accepted module as plain Python, and runs them."""
