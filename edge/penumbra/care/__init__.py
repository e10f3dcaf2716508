"""Pure state machines that turn what was seen into incidents."""
