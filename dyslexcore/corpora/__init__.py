"""The demo and the public corpora."""
