"""The settings, model and encoder that a call of the API asks for."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from penumbra.common.errors import InputError
from penumbra.pipeline import Pipeline
from penumbra.pipeline.readiness import open_looker
from penumbra.recognition.model import Model
from penumbra.recognition.recogniser import Scores
from penumbra.settings import Settings, load_settings

FilePath = str | os.PathLike[str]


def settings_from(config: FilePath | None, given: Mapping[str, object]) -> Settings:
    """Load the file, if there is one, and put the keyword arguments over it."""
    try:
        return load_settings(None if config is None else Path(config), **given)
    except InputError as error:
        if not error.cause.startswith("Bad option: "):
            raise
        raise InputError(error.cause, "Correct the argument") from None


class Loaded:
    """Loads the model and the encoder once, for any number of pipelines in turn."""

    def __init__(
        self, config: FilePath | None, model: FilePath | None, given: Mapping[str, object]
    ) -> None:
        self.settings = settings_from(config, {**given, "model": model and Path(model)})
        self.model = Model(self.settings.model)
        self.looker = open_looker(self.settings, waits=True)

    def pipeline(
        self, *, live: bool = False, hear_scores: Callable[[Scores], None] | None = None
    ) -> Pipeline:
        return Pipeline(
            self.settings, self.model, live=live, looker=self.looker, hear_scores=hear_scores
        )
