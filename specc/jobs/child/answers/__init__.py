"""Checks the answers that `specc refine` is given, and proposes conditions for them."""
