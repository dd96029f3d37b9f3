"""New inputs from Hypothesis strategies."""
