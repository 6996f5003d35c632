"""The `Store` contract, and its two implementations."""
