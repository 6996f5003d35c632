"""Accuracy and speed beside peers, on public corpora. Run `python -m benchmarks`."""
