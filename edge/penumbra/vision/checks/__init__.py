"""The second check: a larger model, asked seldom. Only a few scores leave this package."""
