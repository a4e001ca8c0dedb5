"""One module a screen. Each has a `router`, and a template of its own name."""
