"""A compiler from YAML specs to checked Python."""
