"""Classification, explanation and evaluation. Arrays in, arrays out; no I/O."""
