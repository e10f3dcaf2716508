"""Fits the weights of `care`'s belief to recorded observations."""
