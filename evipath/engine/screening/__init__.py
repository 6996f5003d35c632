"""Find the documents of one class, and tell when to stop looking."""
