"""Sees whoever is at rest. Only boxes, coarse silhouettes and a few scores leave this package."""
