"""Segmenting recordings with a trained `frames` model, with a few labels, or with both."""

from vocalmark.segmenter.streaming import Segmentation, Segmenter

__all__ = ["Segmentation", "Segmenter"]
