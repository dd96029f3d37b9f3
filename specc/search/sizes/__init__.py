"""Long inputs, which are made by growing valid ones."""
