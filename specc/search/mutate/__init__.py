"""New inputs from small changes to inputs that were valid."""
