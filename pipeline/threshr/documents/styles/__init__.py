"""Read a page as its style sheets show it."""
