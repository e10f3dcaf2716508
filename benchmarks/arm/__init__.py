"""The pipeline on 64-bit ARM, emulated."""
