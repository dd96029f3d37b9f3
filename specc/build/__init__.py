"""From specs to the output folders: the work behind `build`, `adopt`, `verify` and `lint`."""
