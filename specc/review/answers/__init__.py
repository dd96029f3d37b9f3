"""Checks the answers that an author gives to `specc refine`, and writes them into the spec."""
