"""A spec in the form that `specc.contracts` evaluates."""
