"""The demos and the public corpora."""
