"""The settings that would reverse a verdict: finding them, checking them, and saving one in threshr.toml."""
