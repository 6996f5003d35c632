"""The two feeds, and look-ups: a store's answers as the engine's arrays, or by id."""
