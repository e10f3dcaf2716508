"""Counter-examples that a node is taught in its own home."""
