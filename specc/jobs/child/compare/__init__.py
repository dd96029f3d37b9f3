"""Searches for inputs that tell two versions of code or of conditions apart."""
