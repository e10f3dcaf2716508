"""From frames to events. `Pipeline.step` takes one of `inputs`, and gives a `Result`."""

from penumbra.pipeline.pipeline import Pipeline, events_from
from penumbra.pipeline.result import Result

__all__ = ["Pipeline", "Result", "events_from"]
