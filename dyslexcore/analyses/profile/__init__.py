"""One subject's reading among comparable controls."""
