"""The web page for a phone or a desk, and the metrics beside it."""
