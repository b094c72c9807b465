"""Building the shipped segmenter from a pool of openly licensed sounds."""
