"""Systematic changes to valid inputs, which reach the cases that random changes seldom do."""
