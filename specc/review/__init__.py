"""What helps a person to judge a spec or a change: refine, try, audit, diff and report."""
