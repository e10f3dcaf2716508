"""Fits the node to its room, from a few guided minutes of salience."""
