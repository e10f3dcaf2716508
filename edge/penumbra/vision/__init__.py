"""Turns frames into salience maps and still bodies. Raw pixels go no further."""
