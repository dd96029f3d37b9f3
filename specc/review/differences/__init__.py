"""Finds a call on which two implementations differ, and shows it. `audit` and `diff` both use it."""
