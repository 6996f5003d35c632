"""Records into a store: which paper each is, its references, its labels and its evidence."""
