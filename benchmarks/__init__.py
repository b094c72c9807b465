"""Timings side by side, on fresh inputs. Run `python -m benchmarks --help` from the top of the checkout."""
