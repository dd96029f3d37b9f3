"""The text of modules, tests and docs."""
