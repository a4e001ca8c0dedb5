"""What every stage works in: the workspace, and the workers that run its tasks."""
