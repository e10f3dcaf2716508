"""Makes and measures the sentences of the second check."""
