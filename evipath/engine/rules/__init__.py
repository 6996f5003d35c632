"""Lazy associative classification (Veloso, Meira, Cristo, Gonçalves and Zaki, CIKM 2006)."""
