"""The attempt loop that gets code from a model."""
