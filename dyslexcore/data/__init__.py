"""Files in, word table out."""
