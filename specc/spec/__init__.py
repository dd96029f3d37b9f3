"""YAML to a validated, immutable `Spec`."""
