"""`python -m specc`."""

from specc.cli import program

raise SystemExit(program())
