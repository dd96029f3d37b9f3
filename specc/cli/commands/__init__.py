"""One module for each command, with `run(args, settings, console) -> Exit`."""
