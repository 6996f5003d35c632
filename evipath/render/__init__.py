"""Tables, pages and export files, from plain results."""
