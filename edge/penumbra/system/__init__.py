"""The board and the operating system that the node runs on."""
