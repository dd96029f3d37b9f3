"""The checks that code must pass, and the verdict."""
