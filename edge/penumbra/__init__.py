"""A camera node that reports falls and daily actions without keeping or sending video."""

from penumbra.privacy.entropy import weighted_entropy

__all__ = ["weighted_entropy"]
