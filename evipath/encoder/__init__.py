"""A pretrained sentence encoder, and the vectors that it gives a store's documents."""
