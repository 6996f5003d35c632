"""What the verbs return. Each result prints well, and converts to a dict or a data frame."""
