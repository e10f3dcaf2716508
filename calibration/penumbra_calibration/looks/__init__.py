"""Trains the head that reads posture from the encoder. Its pictures stay in memory."""
