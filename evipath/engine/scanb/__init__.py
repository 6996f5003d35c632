"""Naive Bayes on the structure of documents (Marteau, Ménier and Popovici, InSciT 2006)."""
