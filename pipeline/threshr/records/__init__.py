"""Plain data that passes between packages that may not import one another."""
