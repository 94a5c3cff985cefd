"""Units of work, the processes that run them, and their progress."""
