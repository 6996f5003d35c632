"""Classify, explain, evaluate and review; and the snapshots and fits kept between calls."""
