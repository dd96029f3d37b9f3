"""Loading candidate code, and running it within limits."""
