"""Tools for developing and trying evipath; not part of the installed package."""
