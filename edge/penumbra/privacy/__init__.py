"""The last code that sees raw pixels."""
