"""The job that finds the calls to ask the author about."""
