"""Runs one call under the contract, for `specc try`."""
