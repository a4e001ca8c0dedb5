"""One module for each stage, the round that orders them, and the edits that commit between rounds."""
