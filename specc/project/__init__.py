"""A project on disk: its settings, where its output goes, whether that is current, and writing it."""
