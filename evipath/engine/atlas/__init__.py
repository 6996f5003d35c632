"""Where each document lies among the others. It needs no label, so it is made once and kept."""
