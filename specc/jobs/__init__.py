"""The jobs that run in the sandbox, with the types of their requests and replies."""
