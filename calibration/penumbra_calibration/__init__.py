"""Data sets, training, export, evaluation and generated scenes."""
