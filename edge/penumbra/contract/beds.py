"""Tells a bed from a chair by the name of its zone, in any of the six languages."""

import re

_BED = re.compile(r"bed\b|bett\b|\b(cama|lit|letto)\b", re.IGNORECASE)


def names_a_bed(name: str) -> bool:
    return bool(_BED.search(re.sub(r"[\d_]", " ", name)))
