"""Embeds the second check's sentences: `make sentences`."""

from pathlib import Path

import numpy as np
import tomli
from huggingface_hub import hf_hub_download

from penumbra.vision.checks.sentences import SHIPPED, Sentences
from penumbra.vision.fetch import CHECKER
from penumbra.vision.pretrained.published import FILE_NAME
from penumbra.vision.pretrained.weights import Weights
from penumbra_calibration.checks.text_half import embed, unit


def _download(name: str) -> Path:
    published = CHECKER.published
    return Path(hf_hub_download(published.repository, name, revision=published.revision))


def main() -> None:
    written = tomli.loads(SHIPPED.with_suffix(".toml").read_text())
    pairs = [(kind, text) for kind, texts in written["kinds"].items() for text in texts]
    kinds, texts = np.array(pairs).T
    weights = Weights(_download(FILE_NAME))
    filled = [template.format(text) for text in texts for template in written["templates"]]
    each = embed(filled, weights, _download("spiece.model"))
    means = unit(each.reshape(len(texts), len(written["templates"]), -1).mean(axis=1))
    Sentences(texts, kinds, (means * np.exp(weights["logit_scale"])).astype(np.float16)).save()


if __name__ == "__main__":
    main()
