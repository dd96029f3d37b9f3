"""All code that runs a candidate or a spec's Python. Only the sandbox's child processes import it."""
