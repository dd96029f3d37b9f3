"""Modules built from specs by specc."""
