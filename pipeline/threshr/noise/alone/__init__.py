"""Judge the blocks of a page whose host has no template yet."""
