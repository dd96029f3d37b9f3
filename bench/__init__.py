"""Benchmarks. Each takes its data file as an argument."""
