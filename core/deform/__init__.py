"""Reshaping a mesh by its nearest vertex."""

from .deformer import Deformer, Springs

__all__ = ["Deformer", "Springs"]
