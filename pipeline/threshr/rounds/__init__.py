"""The run loop, and each stage of a round with the task that it gives the workers."""
