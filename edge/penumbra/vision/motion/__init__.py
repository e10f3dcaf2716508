"""Salience: the anonymous picture of what moves."""
