"""The segmenter that comes trained: a network that hears voices, and a comparison of a recording's own."""
