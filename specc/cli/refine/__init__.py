"""What `specc refine` shows and asks."""
