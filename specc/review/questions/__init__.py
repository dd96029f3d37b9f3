"""Finds and ranks the questions that `specc refine` asks."""
