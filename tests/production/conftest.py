from browser import page  # noqa: F401
