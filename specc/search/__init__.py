"""Looks for an input that breaks a contract. The import rules of `specc.contracts` apply here too."""
