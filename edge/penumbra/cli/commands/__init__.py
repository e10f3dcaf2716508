"""One module for each subcommand, exporting `command`. Each loads its work when run."""
