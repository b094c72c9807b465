"""Models: one package per family, listed in `catalogue`. They take arrays and read no audio or table."""
