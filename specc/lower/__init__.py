"""From a spec to prompts, and to the Python that checks it."""
