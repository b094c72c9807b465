"""Feature sets: one module each, listed in `catalogue`. A feature set never sees a label."""
