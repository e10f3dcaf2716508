"""From frames to events."""

from penumbra.pipeline.pipeline import Pipeline

__all__ = ["Pipeline"]
