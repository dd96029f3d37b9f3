"""What helps a person to judge a spec or a change: audit, diff and report."""
