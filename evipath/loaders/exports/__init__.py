"""Bibliographic exports. Each format is a small mapping to the fields of `records`."""
