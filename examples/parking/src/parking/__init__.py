"""What a stay in a car park costs."""
