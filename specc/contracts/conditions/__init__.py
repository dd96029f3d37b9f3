"""Compiling a spec's conditions, and checking calls against them."""
