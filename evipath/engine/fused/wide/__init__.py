"""`fused` among thousands of classes: only those in a document's neighbourhood can win."""
