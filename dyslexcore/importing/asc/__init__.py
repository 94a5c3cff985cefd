"""EyeLink recordings, as edf2asc writes them."""
