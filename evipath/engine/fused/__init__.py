"""Every kind of evidence, added up with weights learned from the labels."""
