"""The networks, their trainer and their search."""
